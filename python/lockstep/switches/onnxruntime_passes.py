"""The levels of ONNX Runtime's optimiser, their passes, and the settings of a session."""

from __future__ import annotations

from lockstep import Options, Switch

# Where one pass only prepares the pattern that another gets wrong, either is a cure. So the rules,
# which run again after the transformers, come first, and the passes that only tidy come last. A
# release ignores a name that it does not know.
_BASIC = """
    GemmTransposeFusion GemmSumFusion Pad_Fusion ConvAddFusion ConvMulFusion ConvBNFusion
    MatMul_BatchNormalization_Fusion DivMulFusion FuseReluClip NotWhereFusion NoopElimination
    ExpandElimination EliminateSlice UnsqueezeElimination CastElimination PreShapeNodeElimination
    EliminateDropout EliminateIdentity
    TransposeOptimizer MatMulAddFusion ReshapeFusion SliceConcatToSpaceToDepthFusion GeluFusionL1
    LayerNormFusionL1 DoubleQDQPairsRemover QDQPropagationTransformer WeightBiasQuantization
    WhereDummyDq ConstantFolding CommonSubexpressionElimination ConstantSharing
"""
_EXTENDED = """
    GemmTransposeFusion ClipQuantRewrite ReluQuantRewrite
    MatMulScaleFusion MatmulTransposeFusion MatMulActivationFusion GemmActivationFusion
    ConvActivationFusion MatMulIntegerToFloatFusion DynamicQuantizeMatMulFusion MatMulNBitsFusion
    SkipLayerNormFusion BiasSkipLayerNormFusion EmbedLayerNormFusion SimplifiedLayerNormFusion
    LayerNormFusionL2 BiasGeluFusion FastGeluFusion QuickGeluFusion GeluFusionL2 AttentionFusion
    GroupQueryAttentionFusion BiasSoftmaxFusion BiasDropoutFusion GatherSliceToSplitFusion
    GatherToSliceFusion MatMulAddFusion QDQSelectorActionTransformer QDQS8ToU8Transformer
    QDQFinalCleanupTransformer TransposeOptimizer_CPUExecutionProvider
"""
_ALL = """
    NchwcTransformer NhwcTransformer ConvAddActivationFusion
    FuseFp16InitializerToFp32NodeTransformer
"""

# By the adapter's option `opt`: a level's name, the level below it, and its passes.
_LEVELS = {
    "all": ("the layout optimisations", "ORT_ENABLE_EXTENDED", _ALL),
    "extended": ("the extended optimisations", "ORT_ENABLE_BASIC", _EXTENDED),
    "basic": ("the graph optimisations", "ORT_DISABLE_ALL", _BASIC),
}
_SET_LEVEL = "options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.{}"

_SETTINGS = {
    "prepacking": 'options.add_session_config_entry("session.disable_prepacking", "1")',
    "threads": "options.intra_op_num_threads = 1",
    "memory reuse": "options.enable_mem_reuse = False",
}
# A lower level comes later, and so wins.
_STATEMENTS = {
    **{name: _SET_LEVEL.format(below) for name, below, _ in _LEVELS.values()},
    **_SETTINGS,
}


def switches(options: Options) -> list[Switch]:
    """Each level holds the one above it, since that goes off with it."""
    levels: list[Switch] = []
    is_on = False
    for opt, (name, _, passes) in _LEVELS.items():
        is_on |= opt == options["opt"].lower()
        if is_on:
            own = [Switch(each, f'disabled_optimizers=["{each}"]') for each in passes.split()]
            levels = [Switch(name, _STATEMENTS[name], [*levels, *own])]
    return [*levels, *(Switch(name, how) for name, how in _SETTINGS.items())]


def settings(off: frozenset[str]) -> str:
    """Lines that change the SessionOptions `options`."""
    lines = [statement for name, statement in _STATEMENTS.items() if name in off]
    if passes := ";".join(sorted(off - _STATEMENTS.keys())):
        key = "optimization.disable_specified_optimizers"
        lines.append(f"options.add_session_config_entry({key!r}, {passes!r})")
    return "".join(f"{line}\n" for line in lines)
