"""Tables of no known platform, whose columns are recognised by their meaning."""
