"""The Streamlit dashboard. Like the command line, it presents what the workspace returns and decides nothing."""
