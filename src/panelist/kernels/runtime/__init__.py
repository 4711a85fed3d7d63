"""How kernels are compiled and cached. Only this folder knows the insides of Numba."""
