# Codex gives an MCP server one second to start, unless the skill in use depends on it.
dependencies:
  tools:
    - type: mcp
      value: lingxi
