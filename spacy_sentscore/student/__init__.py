"""The BiLSTM, its word features and its loss, in numpy."""
