"""How good a mask is: folds, the Naive Bayes kernel and the objectives."""
