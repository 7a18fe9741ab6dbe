#include "lib/tensor/type.h"

#include "lib/tensor/error.h"

#include <inttypes.h>

const ls_type_info ls_types[LS_TYPE_TOTAL] = {
    [LS_F32] = {"f32", 4, 24, -FLT_MAX, FLT_MAX, FLT_MIN, true},
    [LS_F16] = {"f16", 2, 11, -65504, 65504, 0x1p-14, true},
    [LS_BF16] = {"bf16", 2, 8, -0x1.fep127, 0x1.fep127, FLT_MIN, true},
    [LS_F8E4M3] = {"f8e4m3", 1, 4, -448, 448, 0x1p-6, false},
    [LS_F8E5M2] = {"f8e5m2", 1, 3, -57344, 57344, 0x1p-14, true},
    [LS_I8] = {"i8", 1, 0, INT8_MIN, INT8_MAX},
    [LS_U8] = {"u8", 1, 0, 0, UINT8_MAX},
    [LS_I32] = {"i32", 4, 0, INT32_MIN, INT32_MAX},
    [LS_I64] = {"i64", 8, 0, -INT32_MAX, INT32_MAX},
    [LS_BOOL] = {"bool", 1, 0, 0, 1},
};

ls_status ls_check_type(int64_t type, ls_error *error) {
    if (type < 0 || type >= LS_TYPE_TOTAL)
        return ls_fail(error, LS_BAD_ARGUMENT, "%" PRId64 " is not a type", type);
    return LS_OK;
}

ls_status ls_past_32_bits(ls_error *error) {
    return ls_fail(error, LS_PAST_32_BITS, "an i64 result needs more than 32 bits");
}
