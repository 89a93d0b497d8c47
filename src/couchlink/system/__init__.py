"""What every other package needs from the computer: errors, files, settings, the event loop."""
