"""Random forests, and the compiled code that grows them.

`estimators` and `search` call `sweep`, which calls the kernel in `trees`. The other files are its
parts. They share some words:

- *Scored rows* are those to be predicted, such as a fold's held-out rows.
- A *code* is a value's rank within its attribute, and a *cut* is the highest code that goes left.
- *Purity* measures a split, and rises as the Gini impurity or the squared error falls.
- A row's *weight* is how often the bootstrap drew it. A *run* is a node's rows of one class.
- A *lane* is one of the sixteen places of a vector, and a *block* has one vector for each row.
"""
