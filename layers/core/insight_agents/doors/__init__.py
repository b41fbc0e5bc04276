"""A2A and MCP: the same workflow and shops, for other agents."""
