"""Pictures and videos that share only a part."""
