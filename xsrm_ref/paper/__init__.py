"""J. Ratsaby, "A Stochastic Gradient Descent Algorithm for Structural Risk Minimisation", as code.

Read the modules in this order:

    loss        §1    samples, and the loss of a classifier
    penalty     §2-4  ε(m,k)
    structures  §2-3  B_k, the VC dimension, and the well-defined classifiers G_k
    sequences   §3    Definitions 1 and 2
    bayes       §4    Assumption 1, F* and k*
    srm         §2-5  ERM, and equations (1) and (3)
    nm          §5    Procedure NM and equation (4)
    algorithm   §5    Algorithm XSRM
    trajectory  §6    Definition 3, m(t), T′ and V

Each function is a definition, however slow, and takes values that are already checked. Classes
count from 0, and an argmin is the whole set.
"""
