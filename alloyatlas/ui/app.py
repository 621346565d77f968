"""The script that Streamlit runs for every page."""

from alloyatlas.ui.frame import main

main()
