"""What a study is, and the plan of trials that it comes to."""
