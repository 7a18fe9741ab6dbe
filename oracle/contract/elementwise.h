/* The allowed results of an elementwise op. */
#pragma once

#include "oracle/contract/allowed.h"

/* Of an op that is not a formula, as a node or as one step of it. A one-parent op ignores `right`.
 */
allowed allowed_step(const leave *l, ls_op op, allowed left, allowed right);

/* Of the node's own op. */
allowed allowed_elementwise(const leave *l, const ls_attrs *attrs, allowed left, allowed right);
