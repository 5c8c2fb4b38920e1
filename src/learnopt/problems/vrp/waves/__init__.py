"""Orders come in while vehicles go out: which to send at a wave, and which to hold."""
