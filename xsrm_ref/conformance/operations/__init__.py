"""The eight operations of the protocol. Each has one module, with its named vectors beside it."""

from xsrm_ref.conformance.operations import (
    empirical_loss,
    epsilon,
    erm,
    nm,
    optimal_allocation,
    select,
    select_from_losses,
    xsrm,
)

_MODULES = (epsilon, empirical_loss, erm, select_from_losses, select, nm, optimal_allocation, xsrm)
OPERATIONS = {module.OPERATION.name: module.OPERATION for module in _MODULES}
