"""What a server is sent: spans as they end, and whole tasks from other stores."""
