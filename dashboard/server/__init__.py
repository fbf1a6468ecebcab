"""The web server around the Streamlit app, and the logs that it follows."""
