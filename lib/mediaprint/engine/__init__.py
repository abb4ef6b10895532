"""Starting an engine, and the few operations that differ between engines."""
