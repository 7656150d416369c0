"""The command line, the web server and the MCP server: thin layers over the Workspace."""
