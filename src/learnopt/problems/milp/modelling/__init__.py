"""The models of Pyomo, PuLP, CVXPY, linopy, PySCIPOpt and highspy, as integer programs."""
