"""The screen on which a lead approves, rewords and blocks replies."""
