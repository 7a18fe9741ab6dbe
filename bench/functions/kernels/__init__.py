"""The benchmark's kernels, by name."""

from . import activations, attention, norms, products, rope, softmax

KERNELS = {
    kernel.name: kernel
    for family in (norms, softmax, attention, rope, activations, products)
    for kernel in family.KERNELS
}
