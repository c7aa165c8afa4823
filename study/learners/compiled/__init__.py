"""What the compiled code of the forest and the SVM shares."""
