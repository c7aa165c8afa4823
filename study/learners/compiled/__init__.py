"""What the learners' compiled code shares."""
