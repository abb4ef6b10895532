"""The `mediaprint` command."""
