"""From the graph to calibrated predictions."""

import warnings

# Raised inside torch-geometric on import, which PyKEEN imports too; nothing that a user can act on.
warnings.filterwarnings("ignore", message="`torch.jit.script` is deprecated")
