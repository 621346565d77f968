"""Potentiostat files, and the corrosion current and potential that they give."""
