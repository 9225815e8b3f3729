//! An MCP server that lets agents use a phone through Tapline.
