"""Run a learner's own program, and record its moves and what it writes into its tables. `checking` judges that."""
