#include "validator/formats/onnx/signature_text.h"

namespace assay::onnx {

std::string_view StandardSignatures() {
  return R"(
Abs
  6 in: X=T out: Y=T T: numbers
  13 T+: bfloat16
Acos
  7 in: input=T out: output=T T: floats
  22 T+: bfloat16
Acosh
  9 in: input=T out: output=T T: floats
  22 T+: bfloat16
Add
  7 in: A=T B=T out: C=T T: floats wide
  13 T+: bfloat16   14 T+: bytes int16 uint16
AffineGrid
  20 in: theta=T1 size=T2 out: grid=T1 attrs: align_corners=int T1: floats
     bfloat16 T2: int64
And
  7 in: A=T B=T out: C=T1 T: bool T1: bool
ArgMax
  1 in: data=T out: reduced=int64 attrs: axis=int keepdims=int T: numbers
  11   12 attrs+: select_last_index=int   13 T+: bfloat16
ArgMin
  1 in: data=T out: reduced=int64 attrs: axis=int keepdims=int T: numbers
  11   12 attrs+: select_last_index=int   13 T+: bfloat16
Asin
  7 in: input=T out: output=T T: floats
  22 T+: bfloat16
Asinh
  9 in: input=T out: output=T T: floats
  22 T+: bfloat16
Atan
  7 in: input=T out: output=T T: floats
  22 T+: bfloat16
Atanh
  9 in: input=T out: output=T T: floats
  22 T+: bfloat16
Attention
  23 in: Q=T1 K=T1 V=T2 attn_mask=U? past_key=T1? past_value=T2? out: Y=T1
     present_key=T1? present_value=T2? qk_matmul_output=T1? attrs: is_causal=int
     kv_num_heads=int q_num_heads=int qk_matmul_output_mode=int scale=float
     softcap=float softmax_precision=int T1: floats bfloat16 T2: floats bfloat16
     U: numbers bfloat16 bool
  24 in: Q=T1 K=T1 V=T2 attn_mask=U? past_key=T1? past_value=T2?
     nonpad_kv_seqlen=int64?
  25 attrs+: left_window_size=int right_window_size=int
AveragePool
  7 in: X=T out: Y=T attrs: auto_pad=string count_include_pad=int
     kernel_shape=ints! pads=ints strides=ints T: floats
  10 attrs+: ceil_mode=int   11   19 attrs+: dilations=ints   22 T+: bfloat16
BatchNormalization
  7 in: X=T scale=T B=T mean=T var=T out: Y=T mean=T? var=T? saved_mean=T?
     saved_var=T? attrs: epsilon=float momentum=float spatial=int T: floats
  9 attrs: epsilon=float momentum=float
  14 in: X=T scale=T B=T input_mean=U input_var=U out: Y=T running_mean=U?
     running_var=U? attrs+: training_mode=int T+: bfloat16 U: floats bfloat16
  15 in: X=T scale=T1 B=T1 input_mean=T2 input_var=T2 out: Y=T running_mean=T2?
     running_var=T2? T1: floats bfloat16 T2: floats bfloat16
Bernoulli
  15 in: input=T1 out: output=T2 attrs: dtype=int seed=float T1: floats T2:
     numbers bfloat16 bool
  22 T1+: bfloat16
BitCast
  26 in: input=T1 out: output=T2 attrs: to=int! T1: numbers float8s bfloat16
     bool complex128 complex64 float4_e2m1fn float8_e8m0fnu int2 int4 uint2
     uint4 T2: numbers float8s bfloat16 bool complex128 complex64 float4_e2m1fn
     float8_e8m0fnu int2 int4 uint2 uint4
BitShift
  11 in: X=T Y=T out: Z=T attrs: direction=string! T: unsigned
  28 T+: signed
BitwiseAnd
  18 in: A=T B=T out: C=T T: signed unsigned
BitwiseNot
  18 in: X=T out: Y=T T: signed unsigned
BitwiseOr
  18 in: A=T B=T out: C=T T: signed unsigned
BitwiseXor
  18 in: A=T B=T out: C=T T: signed unsigned
BlackmanWindow
  17 in: size=T1 out: output=T2 attrs: output_datatype=int periodic=int T1:
     indices T2: numbers bfloat16
Cast
  6 in: input=T1 out: output=T2 attrs: to=int! T1: numbers bool T2: numbers bool
  9 T1+: string T2+: string   13 T1+: bfloat16 T2+: bfloat16
  19 attrs+: saturate=int T1+: float8s T2+: float8s
  21 T1+: int4 uint4 T2+: int4 uint4
  23 T1+: float4_e2m1fn T2+: float4_e2m1fn
  24 attrs+: round_mode=string T1+: float8_e8m0fnu T2+: float8_e8m0fnu
  25 T1+: int2 uint2 T2+: int2 uint2
  28 T1+: float6_e2m3fn float6_e3m2fn T2+: float6_e2m3fn float6_e3m2fn
CastLike
  15 in: input=T1 target_type=T2 out: output=T2 T1: numbers bfloat16 bool string
     T2: numbers bfloat16 bool string
  19 attrs: saturate=int T1+: float8s T2+: float8s
  21 T1+: int4 uint4 T2+: int4 uint4
  23 T1+: float4_e2m1fn T2+: float4_e2m1fn
  24 attrs+: round_mode=string T1+: float8_e8m0fnu T2+: float8_e8m0fnu
  25 T1+: int2 uint2 T2+: int2 uint2
CausalConvWithState
  27 in: input=T weight=T bias=T? past_state=T? out: output=T present_state=T
     attrs: activation=string T: bfloat16 float16 float32
  29 attrs+: dilation=int
Ceil
  6 in: X=T out: Y=T T: floats
  13 T+: bfloat16
Celu
  12 in: X=T out: Y=T attrs: alpha=float T: float32
  28 T+: bfloat16 float16 float64
CenterCropPad
  18 in: input_data=T shape=Tind out: output_data=T attrs: axes=ints T: classic
     bfloat16 Tind: indices
Clip
  6 in: input=T out: output=T attrs: max=float min=float T: floats
  11 in: input=T min=T? max=T? attrs:   12 T+: signed unsigned   13 T+: bfloat16
Col2Im
  18 in: input=T image_shape=int64 block_shape=int64 out: output=T attrs:
     dilations=ints pads=ints strides=ints T: classic bfloat16
Compress
  9 in: input=T condition=T1 out: output=T attrs: axis=int T: classic T1: bool
  11   28 T+: bfloat16
Concat
  4 in: inputs=T+ out: concat_result=T attrs: axis=int! T: classic
  11   13 T+: bfloat16
ConcatFromSequence
  11 in: input_sequence=S out: concat_result=T attrs: axis=int! new_axis=int S:
     variant T: classic
Constant
  1 out: output=T attrs: value=tensor! T: floats
  9 T+: signed unsigned bool complex128 complex64 string
  11 attrs: sparse_value=sparse_tensor value=tensor
  12 attrs+: value_float=float value_floats=floats value_int=int value_ints=ints
     value_string=string value_strings=strings
  13 T+: bfloat16   19 T+: float8s   21 T+: int4 uint4   23 T+: float4_e2m1fn
  24 T+: float8_e8m0fnu   25 T+: int2 uint2
ConstantOfShape
  9 in: input=T1 out: output=T2 attrs: value=tensor T1: int64 T2: numbers bool
  20 T2+: float8s bfloat16   21 T2+: int4 uint4   23 T2+: float4_e2m1fn
  24 T2+: float8_e8m0fnu   25 T2+: int2 uint2
Conv
  1 in: X=T W=T B=T? out: Y=T attrs: auto_pad=string dilations=ints group=int
     kernel_shape=ints pads=ints strides=ints T: floats
  11   22 T+: bfloat16
ConvInteger
  10 in: x=T1 w=T2 x_zero_point=T1? w_zero_point=T2? out: y=T3 attrs:
     auto_pad=string dilations=ints group=int kernel_shape=ints pads=ints
     strides=ints T1: bytes T2: bytes T3: int32
ConvTranspose
  1 in: X=T W=T B=T? out: Y=T attrs: auto_pad=string dilations=ints group=int
     kernel_shape=ints output_padding=ints output_shape=ints pads=ints
     strides=ints T: floats
  11   22 T+: bfloat16
Cos
  7 in: input=T out: output=T T: floats
  22 T+: bfloat16
Cosh
  9 in: input=T out: output=T T: floats
  22 T+: bfloat16
CumProd
  26 in: x=T axis=T2 out: y=T attrs: exclusive=int reverse=int T: floats wide
     bfloat16 T2: indices
CumSum
  11 in: x=T axis=T2 out: y=T attrs: exclusive=int reverse=int T: wide float32
     float64 T2: indices
  14 T+: bfloat16 float16
DFT
  17 in: input=T1 dft_length=T2? out: output=T1 attrs: axis=int inverse=int
     onesided=int T1: floats bfloat16 T2: indices
  20 in: input=T1 dft_length=T2? axis=int64? attrs: inverse=int onesided=int
DeformConv
  19 in: X=T W=T offset=T B=T? mask=T? out: Y=T attrs: dilations=ints group=int
     kernel_shape=ints offset_group=int pads=ints strides=ints T: floats
  22 T+: bfloat16
DepthToSpace
  1 in: input=T out: output=T attrs: blocksize=int! T: classic
  11 attrs+: mode=string   13 T+: bfloat16   28
DequantizeLinear
  10 in: x=T x_scale=float32 x_zero_point=T? out: y=float32 T: bytes int32
  13 attrs: axis=int
  19 in: x=T1 x_scale=T2 x_zero_point=T1? out: y=T2 T1: bytes float8s int32 T2:
     bfloat16 float16 float32
  21 attrs+: block_size=int T1+: int16 int4 uint16 uint4
  23 out: y=T3 attrs+: output_dtype=int T1+: float4_e2m1fn T3: bfloat16 float16
     float32
  24 T2+: float8_e8m0fnu   25 T1+: int2 uint2
  28 T1+: float6_e2m3fn float6_e3m2fn
DequantizePacked
  29 in: x=uint8 out: y=T attrs: format=string! output_dtype=int shape=ints! T:
     floats bfloat16
Det
  11 in: X=T out: Y=T T: floats
  22 T+: bfloat16
Div
  7 in: A=T B=T out: C=T T: floats wide
  13 T+: bfloat16   14 T+: bytes int16 uint16
Dropout
  7 in: data=T out: output=T mask=T? attrs: ratio=float T: floats
  10 out: output=T mask=T1? T1: bool
  12 in: data=T ratio=T1? training_mode=T2? out: output=T mask=T2? attrs:
     seed=int T1: floats T2: bool
  13 T+: bfloat16   22 T+: float8s T1+: float8s bfloat16
DynamicQuantizeLinear
  11 in: x=T1 out: y=T2 y_scale=float32 y_zero_point=T2 T1: float32 T2: uint8
Einsum
  12 in: Inputs=T+ out: Output=T attrs: equation=string! T: numbers
  28 T+: bfloat16
Elu
  6 in: X=T out: Y=T attrs: alpha=float T: floats
  22 T+: bfloat16
Equal
  7 in: A=T B=T out: C=T1 T: indices bool T1: bool
  11 T+: floats unsigned int16 int8   13 T+: bfloat16   19 T+: string
Erf
  9 in: input=T out: output=T T: numbers
  13 T: floats bfloat16
Exp
  6 in: input=T out: output=T T: floats
  13 T+: bfloat16
Expand
  8 in: input=T shape=int64 out: output=T T: classic
  13 T+: bfloat16
Expm1
  29 in: input=T out: output=T T: floats bfloat16
EyeLike
  9 in: input=T1 out: output=T2 attrs: dtype=int k=int T1: numbers bool T2:
     numbers bool
  22 T1+: bfloat16 T2+: bfloat16
Flatten
  1 in: input=T out: output=T attrs: axis=int T: floats
  9 T+: signed unsigned bool complex128 complex64 string
  11   13 T+: bfloat16   21 T+: float8s int4 uint4   23 T+: float4_e2m1fn
  24 T+: float8_e8m0fnu   25 T+: int2 uint2
Floor
  6 in: X=T out: Y=T T: floats
  13 T+: bfloat16
GRU
  7 in: X=T W=T R=T B=T? sequence_lens=T1? initial_h=T? out: Y=T? Y_h=T? attrs:
     activation_alpha=floats activation_beta=floats activations=strings
     clip=float direction=string hidden_size=int linear_before_reset=int T:
     floats T1: int32
  14 attrs+: layout=int   22 T+: bfloat16
Gather
  1 in: data=T indices=Tind out: output=T attrs: axis=int T: classic Tind:
     indices
  11   13 T+: bfloat16
GatherElements
  11 in: data=T indices=Tind out: output=T attrs: axis=int T: classic Tind:
     indices
  13 T+: bfloat16
GatherND
  11 in: data=T indices=int64 out: output=T T: classic
  12 attrs: batch_dims=int   13 T+: bfloat16
  29 in: data=T indices=Tind Tind: indices
GeGLU
  29 in: A=T B=T out: Y=T attrs: approximate=string T: floats bfloat16
Gelu
  20 in: X=T out: Y=T attrs: approximate=string T: floats bfloat16
Gemm
  7 in: A=T B=T C=T out: Y=T attrs: alpha=float beta=float transA=int transB=int
     T: floats
  9 T+: wide   11 in: A=T B=T C=T?   13 T+: bfloat16   29
GlobalAveragePool
  1 in: X=T out: Y=T T: floats
  22 T+: bfloat16
GlobalLpPool
  2 in: X=T out: Y=T attrs: p=int T: floats
  22 T+: bfloat16
GlobalMaxPool
  1 in: X=T out: Y=T T: floats
  22 T+: bfloat16
Greater
  7 in: A=T B=T out: C=T1 T: floats T1: bool
  9 T+: signed unsigned   13 T+: bfloat16
GreaterOrEqual
  12 in: A=T B=T out: C=T1 T: numbers T1: bool
  16 T+: bfloat16
GridSample
  16 in: X=T1 grid=T2 out: Y=T1 attrs: align_corners=int mode=string
     padding_mode=string T1: classic T2: floats
  20   22 T1+: bfloat16 T2+: bfloat16
GroupNormalization
  18 in: X=T scale=T bias=T out: Y=T attrs: epsilon=float num_groups=int! T:
     floats bfloat16
  21 attrs+: stash_type=int
GroupedMatMul
  29 in: input=T weights=T group_indices=Tind bias=T? out: output=T attrs:
     transB=int T: floats bfloat16 Tind: indices
HammingWindow
  17 in: size=T1 out: output=T2 attrs: output_datatype=int periodic=int T1:
     indices T2: numbers bfloat16
  29 attrs+: alpha=float beta=float
HannWindow
  17 in: size=T1 out: output=T2 attrs: output_datatype=int periodic=int T1:
     indices T2: numbers bfloat16
HardSigmoid
  6 in: X=T out: Y=T attrs: alpha=float beta=float T: floats
  22 T+: bfloat16
HardSwish
  14 in: X=T out: Y=T T: floats
  22 T+: bfloat16
Hardmax
  1 in: input=T out: output=T attrs: axis=int T: floats
  11   13 T+: bfloat16
Identity
  1 in: input=T out: output=T T: classic
  13 T+: bfloat16
  14 in: input=V out: output=V V: classic bfloat16 variant
  16   19 V+: float8s   21 V+: int4 uint4   23 V+: float4_e2m1fn
  24 V+: float8_e8m0fnu   25 V+: int2 uint2
If
  1 in: cond=B out: outputs=~V+ attrs: else_branch=graph! then_branch=graph! V:
     classic B: bool
  11   13 V+: variant   16 V+: bfloat16   19 V+: float8s   21 V+: int4 uint4
  23 V+: float4_e2m1fn   24 V+: float8_e8m0fnu   25 V+: int2 uint2
ImageDecoder
  20 in: encoded_stream=T1 out: image=T2 attrs: pixel_format=string T1: uint8
     T2: uint8
InstanceNormalization
  6 in: input=T scale=T B=T out: output=T attrs: epsilon=float T: floats
  22 T+: bfloat16
IsInf
  10 in: X=T1 out: Y=T2 attrs: detect_negative=int detect_positive=int T1:
     float32 float64 T2: bool
  20 T1+: float8s bfloat16 float16
IsNaN
  9 in: X=T1 out: Y=T2 T1: floats T2: bool
  13 T1+: bfloat16   20 T1+: float8s
LRN
  1 in: X=T out: Y=T attrs: alpha=float beta=float bias=float size=int! T:
     floats
  13 T+: bfloat16
LSTM
  7 in: X=T W=T R=T B=T? sequence_lens=T1? initial_h=T? initial_c=T? P=T? out:
     Y=T? Y_h=T? Y_c=T? attrs: activation_alpha=floats activation_beta=floats
     activations=strings clip=float direction=string hidden_size=int
     input_forget=int T: floats T1: int32
  14 attrs+: layout=int   22 T+: bfloat16
LayerNormalization
  17 in: X=T Scale=T B=T? out: Y=T Mean=U? InvStdDev=U? attrs: axis=int
     epsilon=float stash_type=int T: floats bfloat16 U: bfloat16 float32
LeakyRelu
  6 in: X=T out: Y=T attrs: alpha=float T: floats
  16 T+: bfloat16
Less
  7 in: A=T B=T out: C=T1 T: floats T1: bool
  9 T+: signed unsigned   13 T+: bfloat16
LessOrEqual
  12 in: A=T B=T out: C=T1 T: numbers T1: bool
  16 T+: bfloat16
LinearAttention
  27 in: query=T key=T value=T past_state=S? decay=T? beta=T? out: output=T
     present_state=S attrs: chunk_size=int kv_num_heads=int! q_num_heads=int!
     scale=float update_rule=string T: bfloat16 float16 float32 S: bfloat16
     float16 float32
  29 out: output=T present_state=S states=S? attrs+: v_num_heads=int
Log
  6 in: input=T out: output=T T: floats
  13 T+: bfloat16
Log1p
  29 in: input=T out: output=T T: floats bfloat16
LogCumSumExp
  29 in: X=T out: Y=T attrs: axis=int T: floats bfloat16
LogSoftmax
  1 in: input=T out: output=T attrs: axis=int T: floats
  11   13 T+: bfloat16
Loop
  1 in: M=I? cond=B? v_initial=~V+ out: v_final_and_scan_outputs=~V+ attrs:
     body=graph! V: classic I: int64 B: bool
  11 in: M=I? cond=B? v_initial=~V*   13 V+: variant   16 V+: bfloat16
  19 V+: float8s   21 V+: int4 uint4   23 V+: float4_e2m1fn
  24 V+: float8_e8m0fnu   25 V+: int2 uint2
LpNormalization
  1 in: input=T out: output=T attrs: axis=int p=int T: floats
  22 T+: bfloat16
LpPool
  2 in: X=T out: Y=T attrs: auto_pad=string kernel_shape=ints! p=int pads=ints
     strides=ints T: floats
  11   18 attrs+: ceil_mode=int dilations=ints   22 T+: bfloat16
MatMul
  1 in: A=T B=T out: Y=T T: floats
  9 T+: wide   13 T+: bfloat16
MatMulInteger
  10 in: A=T1 B=T2 a_zero_point=T1? b_zero_point=T2? out: Y=T3 T1: bytes T2:
     bytes T3: int32
Max
  6 in: data_0=T+ out: max=T T: floats
  8   12 T+: signed unsigned   13 T+: bfloat16
MaxPool
  1 in: X=T out: Y=T attrs: auto_pad=string kernel_shape=ints! pads=ints
     strides=ints T: floats
  8 out: Y=T Indices=I? attrs+: storage_order=int I: int64
  10 attrs+: ceil_mode=int dilations=ints   11   12 T+: bytes   22 T+: bfloat16
MaxRoiPool
  1 in: X=T rois=T out: Y=T attrs: pooled_shape=ints! spatial_scale=float T:
     floats
  22 T+: bfloat16
MaxUnpool
  9 in: X=T1 I=T2 output_shape=T2? out: output=T1 attrs: kernel_shape=ints!
     pads=ints strides=ints T1: floats T2: int64
  11   22 T1+: bfloat16
Mean
  6 in: data_0=T+ out: mean=T T: floats
  8   13 T+: bfloat16
MeanVarianceNormalization
  9 in: X=T out: Y=T attrs: axes=ints T: floats
  13 T+: bfloat16   29 attrs+: epsilon=float
MelWeightMatrix
  17 in: num_mel_bins=T1 dft_length=T1 sample_rate=T1 lower_edge_hertz=T2
     upper_edge_hertz=T2 out: output=T3 attrs: output_datatype=int T1: indices
     T2: floats bfloat16 T3: numbers bfloat16
Min
  6 in: data_0=T+ out: min=T T: floats
  8   12 T+: signed unsigned   13 T+: bfloat16
Mish
  18 in: X=T out: Y=T T: floats
  22 T+: bfloat16
Mod
  10 in: A=T B=T out: C=T attrs: fmod=int T: numbers
  13 T+: bfloat16   28
Mul
  7 in: A=T B=T out: C=T T: floats wide
  13 T+: bfloat16   14 T+: bytes int16 uint16
Multinomial
  7 in: input=T1 out: output=T2 attrs: dtype=int sample_size=int seed=float T1:
     floats T2: indices
  22 T1+: bfloat16
Neg
  6 in: X=T out: Y=T T: floats signed
  13 T+: bfloat16
NegativeLogLikelihoodLoss
  12 in: input=T target=Tind weight=T? out: loss=T attrs: ignore_index=int
     reduction=string T: floats Tind: indices
  13   22 T+: bfloat16
NonMaxSuppression
  10 in: boxes=float32 scores=float32 max_output_boxes_per_class=int64?
     iou_threshold=float32? score_threshold=float32? out: selected_indices=int64
     attrs: center_point_box=int
  11
NonZero
  9 in: X=T out: Y=int64 T: classic
  13 T+: bfloat16
Not
  1 in: X=T out: Y=T T: bool
OneHot
  9 in: indices=T1 depth=T2 values=T3 out: output=T3 attrs: axis=int T1: numbers
     T2: numbers T3: classic
  11   28 T3+: bfloat16
Optional
  15 in: input=V? out: output=O attrs: type=type_proto V: classic variant O:
     variant
  28 V+: float8s bfloat16 float4_e2m1fn float6_e2m3fn float6_e3m2fn
     float8_e8m0fnu int2 int4 uint2 uint4
OptionalGetElement
  15 in: input=O out: output=V O: variant V: classic variant
  18 O+: classic
  28 O+: float8s bfloat16 float4_e2m1fn float6_e2m3fn float6_e3m2fn
     float8_e8m0fnu int2 int4 uint2 uint4 V+: float8s bfloat16 float4_e2m1fn
     float6_e2m3fn float6_e3m2fn float8_e8m0fnu int2 int4 uint2 uint4
OptionalHasElement
  15 in: input=O out: output=B O: variant B: bool
  18 in: input=O? O+: classic
  28 O+: float8s bfloat16 float4_e2m1fn float6_e2m3fn float6_e3m2fn
     float8_e8m0fnu int2 int4 uint2 uint4
Or
  7 in: A=T B=T out: C=T1 T: bool T1: bool
PRelu
  7 in: X=T slope=T out: Y=T T: floats
  9 T+: wide   16 T+: bfloat16
Pack
  29 in: X=T out: Y=TStorage attrs: axis=int bits=int group_size=int
     output_type=int radix=int T: uint8 TStorage: uint32 uint8
Pad
  2 in: data=T out: output=T attrs: mode=string pads=ints! value=float T: floats
  11 in: data=T pads=int64 constant_value=T? attrs: mode=string T+: signed
     unsigned
  13 T+: bfloat16 bool complex128 complex64 string
  18 in: data=T pads=int64 constant_value=T? axes=Tind? Tind: indices
  19   21 T+: float8s int4 uint4   23 T+: float4_e2m1fn   24 T+: float8_e8m0fnu
  25 T+: int2 uint2
Pow
  7 in: X=T Y=T out: Z=T T: floats
  12 in: X=T Y=T1 T+: indices T1: numbers
  13 T+: bfloat16   15 T1+: bfloat16
QLinearConv
  10 in: x=T1 x_scale=float32 x_zero_point=T1 w=T2 w_scale=float32
     w_zero_point=T2 y_scale=float32 y_zero_point=T3 B=T4? out: y=T3 attrs:
     auto_pad=string dilations=ints group=int kernel_shape=ints pads=ints
     strides=ints T1: bytes T2: bytes T3: bytes T4: int32
QLinearMatMul
  10 in: a=T1 a_scale=float32 a_zero_point=T1 b=T2 b_scale=float32
     b_zero_point=T2 y_scale=float32 y_zero_point=T3 out: y=T3 T1: bytes T2:
     bytes T3: bytes
  21 in: a=T1 a_scale=TS a_zero_point=T1 b=T2 b_scale=TS b_zero_point=T2
     y_scale=TS y_zero_point=T3 TS: bfloat16 float16 float32 T1+: float8s T2+:
     float8s T3+: float8s
QuantizeLinear
  10 in: x=T1 y_scale=float32 y_zero_point=T2? out: y=T2 T1: float32 int32 T2:
     bytes
  13 attrs: axis=int
  19 in: x=T1 y_scale=T1 y_zero_point=T2? attrs+: saturate=int T1+: bfloat16
     float16 T2+: float8s
  21 attrs+: block_size=int output_dtype=int T2+: int16 int4 uint16 uint4
  23 in: x=T1 y_scale=T2 y_zero_point=T3? out: y=T3 attrs+: precision=int T2:
     bfloat16 float16 float32 int32 T3: bytes float8s float4_e2m1fn int16 int4
     uint16 uint4
  24 T2+: float8_e8m0fnu   25 T3+: int2 uint2
  28 T3+: float6_e2m3fn float6_e3m2fn
RMSNormalization
  23 in: X=T scale=V out: Y=V attrs: axis=int epsilon=float stash_type=int T:
     floats bfloat16 V: floats bfloat16
RNN
  7 in: X=T W=T R=T B=T? sequence_lens=T1? initial_h=T? out: Y=T? Y_h=T? attrs:
     activation_alpha=floats activation_beta=floats activations=strings
     clip=float direction=string hidden_size=int T: floats T1: int32
  14 attrs+: layout=int   22 T+: bfloat16
RandomNormal
  1 out: output=T attrs: dtype=int mean=float scale=float seed=float shape=ints!
     T: floats
  22 T+: bfloat16
RandomNormalLike
  1 in: input=T1 out: output=T2 attrs: dtype=int mean=float scale=float
     seed=float T1: classic T2: floats
  22 T1+: bfloat16 T2+: bfloat16
RandomUniform
  1 out: output=T attrs: dtype=int high=float low=float seed=float shape=ints!
     T: floats
  22 T+: bfloat16
RandomUniformLike
  1 in: input=T1 out: output=T2 attrs: dtype=int high=float low=float seed=float
     T1: classic T2: floats
  22 T1+: bfloat16 T2+: bfloat16
Range
  11 in: start=T limit=T delta=T out: output=T T: indices float32 float64 int16
  27 attrs: stash_type=int T+: bfloat16 float16
Reciprocal
  6 in: X=T out: Y=T T: floats
  13 T+: bfloat16
ReduceL1
  1 in: data=T out: reduced=T attrs: axes=ints keepdims=int T: floats wide
  11   13 T+: bfloat16
  18 in: data=T axes=int64? attrs: keepdims=int noop_with_empty_axes=int
ReduceL2
  1 in: data=T out: reduced=T attrs: axes=ints keepdims=int T: floats wide
  11   13 T+: bfloat16
  18 in: data=T axes=int64? attrs: keepdims=int noop_with_empty_axes=int
ReduceLogSum
  1 in: data=T out: reduced=T attrs: axes=ints keepdims=int T: floats wide
  11   13 T+: bfloat16
  18 in: data=T axes=int64? attrs: keepdims=int noop_with_empty_axes=int
  28 T: floats bfloat16
ReduceLogSumExp
  1 in: data=T out: reduced=T attrs: axes=ints keepdims=int T: floats wide
  11   13 T+: bfloat16
  18 in: data=T axes=int64? attrs: keepdims=int noop_with_empty_axes=int
  28 T: floats bfloat16
ReduceMax
  1 in: data=T out: reduced=T attrs: axes=ints keepdims=int T: floats wide
  11   12 T+: bytes   13 T+: bfloat16
  18 in: data=T axes=int64? attrs: keepdims=int noop_with_empty_axes=int
  20 T+: bool
ReduceMean
  1 in: data=T out: reduced=T attrs: axes=ints keepdims=int T: floats wide
  11   13 T+: bfloat16
  18 in: data=T axes=int64? attrs: keepdims=int noop_with_empty_axes=int
ReduceMin
  1 in: data=T out: reduced=T attrs: axes=ints keepdims=int T: floats wide
  11   12 T+: bytes   13 T+: bfloat16
  18 in: data=T axes=int64? attrs: keepdims=int noop_with_empty_axes=int
  20 T+: bool
ReduceProd
  1 in: data=T out: reduced=T attrs: axes=ints keepdims=int T: floats wide
  11   13 T+: bfloat16
  18 in: data=T axes=int64? attrs: keepdims=int noop_with_empty_axes=int
ReduceSum
  1 in: data=T out: reduced=T attrs: axes=ints keepdims=int T: floats wide
  11
  13 in: data=T axes=int64? attrs: keepdims=int noop_with_empty_axes=int T+:
     bfloat16
ReduceSumSquare
  1 in: data=T out: reduced=T attrs: axes=ints keepdims=int T: floats wide
  11   13 T+: bfloat16
  18 in: data=T axes=int64? attrs: keepdims=int noop_with_empty_axes=int
RegexFullMatch
  20 in: X=T1 out: Y=T2 attrs: pattern=string T1: string T2: bool
Relu
  6 in: X=T out: Y=T T: floats
  13 T+: bfloat16   14 T+: signed
Reshape
  5 in: data=T shape=int64 out: reshaped=T T: classic
  13 T+: bfloat16   14 attrs: allowzero=int   19 T+: float8s   21 T+: int4 uint4
  23 T+: float4_e2m1fn   24 T+: float8_e8m0fnu   25 T+: int2 uint2
Resize
  10 in: X=T scales=float32 out: Y=T attrs: mode=string T: classic
  11 in: X=T1 roi=T2 scales=float32 sizes=int64? out: Y=T1 attrs+:
     coordinate_transformation_mode=string cubic_coeff_a=float
     exclude_outside=int extrapolation_value=float nearest_mode=string T1:
     classic T2: floats
  13 in: X=T1 roi=T2? scales=float32? sizes=int64? T1+: bfloat16
  18 attrs+: antialias=int axes=ints keep_aspect_ratio_policy=string   19
ReverseSequence
  10 in: input=T sequence_lens=int64 out: Y=T attrs: batch_axis=int
     time_axis=int T: classic
  28 T+: bfloat16
RoiAlign
  10 in: X=T1 rois=T1 batch_indices=T2 out: Y=T1 attrs: mode=string
     output_height=int output_width=int sampling_ratio=int spatial_scale=float
     T1: floats T2: int64
  16 attrs+: coordinate_transformation_mode=string   22 T1+: bfloat16
RotaryEmbedding
  23 in: X=T cos_cache=T sin_cache=T position_ids=M? out: Y=T attrs:
     interleaved=int num_heads=int rotary_embedding_dim=int T: bfloat16 float16
     float32 M: int64
Round
  11 in: X=T out: Y=T T: floats
  22 T+: bfloat16
STFT
  17 in: signal=T1 frame_step=T2 window=T1? frame_length=T2? out: output=T1
     attrs: onesided=int T1: floats bfloat16 T2: indices
Scan
  8 in: sequence_lens=I? initial_state_and_scan_inputs=~V+ out:
     final_state_and_scan_outputs=~V+ attrs: body=graph! directions=ints
     num_scan_inputs=int! I: int64 V: classic
  9 in: initial_state_and_scan_inputs=~V+ attrs: body=graph!
     num_scan_inputs=int! scan_input_axes=ints scan_input_directions=ints
     scan_output_axes=ints scan_output_directions=ints
  11   16 V+: bfloat16   19 V+: float8s   21 V+: int4 uint4
  23 V+: float4_e2m1fn   24 V+: float8_e8m0fnu   25 V+: int2 uint2
Scatter
  9 in: data=T indices=Tind updates=T out: output=T attrs: axis=int T: classic
     Tind: indices
  11 deprecated
ScatterElements
  11 in: data=T indices=Tind updates=T out: output=T attrs: axis=int T: classic
     Tind: indices
  13 T+: bfloat16   16 attrs+: reduction=string   18   29
ScatterND
  11 in: data=T indices=int64 updates=T out: output=T T: classic
  13 T+: bfloat16   16 attrs: reduction=string   18
  29 in: data=T indices=Tind updates=T Tind: indices
Selu
  6 in: X=T out: Y=T attrs: alpha=float gamma=float T: floats
  22 T+: bfloat16
SequenceAt
  11 in: input_sequence=S position=I out: tensor=T S: variant T: classic I:
     indices
SequenceConstruct
  11 in: inputs=T+ out: output_sequence=S T: classic S: variant
SequenceEmpty
  11 out: output=S attrs: dtype=int S: variant
SequenceErase
  11 in: input_sequence=S position=I? out: output_sequence=S S: variant I:
     indices
SequenceInsert
  11 in: input_sequence=S tensor=T position=I? out: output_sequence=S T: classic
     S: variant I: indices
SequenceLength
  11 in: input_sequence=S out: length=I S: variant I: int64
SequenceMap
  17 in: input_sequence=S additional_inputs=~V* out: out_sequence=~S+ attrs:
     body=graph! S: variant V: classic variant
Shape
  1 in: data=T out: shape=T1 T: classic T1: int64
  13 T+: bfloat16   15 attrs: end=int start=int   19 T+: float8s
  21 T+: int4 uint4   23 T+: float4_e2m1fn   24 T+: float8_e8m0fnu
  25 T+: int2 uint2
Shrink
  9 in: input=T out: output=T attrs: bias=float lambd=float T: numbers
Sigmoid
  6 in: X=T out: Y=T T: floats
  13 T+: bfloat16
Sign
  9 in: input=T out: output=T T: numbers
  13 T+: bfloat16
Sin
  7 in: input=T out: output=T T: floats
  22 T+: bfloat16
Sinh
  9 in: input=T out: output=T T: floats
  22 T+: bfloat16
Size
  1 in: data=T out: size=T1 T: classic T1: int64
  13 T+: bfloat16   19 T+: float8s   21 T+: int4 uint4   23 T+: float4_e2m1fn
  24 T+: float8_e8m0fnu   25 T+: int2 uint2
Slice
  1 in: data=T out: output=T attrs: axes=ints ends=ints! starts=ints! T: classic
  10 in: data=T starts=Tind ends=Tind axes=Tind? steps=Tind? attrs: Tind:
     indices
  11   13 T+: bfloat16
Softmax
  1 in: input=T out: output=T attrs: axis=int T: floats
  11   13 T+: bfloat16
SoftmaxCrossEntropyLoss
  12 in: scores=T labels=Tind weights=T? out: output=T log_prob=T? attrs:
     ignore_index=int reduction=string T: floats Tind: indices
  13 T+: bfloat16
Softplus
  1 in: X=T out: Y=T T: floats
  22 T+: bfloat16
Softsign
  1 in: input=T out: output=T T: floats
  22 T+: bfloat16
SpaceToDepth
  1 in: input=T out: output=T attrs: blocksize=int! T: classic
  13 T+: bfloat16   28 attrs+: mode=string
Split
  2 in: input=T out: outputs=T+ attrs: axis=int split=ints T: classic
  11
  13 in: input=T split=int64? attrs: axis=int T+: bfloat16
  18 attrs+: num_outputs=int
SplitToSequence
  11 in: input=T split=I? out: output_sequence=S attrs: axis=int keepdims=int T:
     classic I: indices S: variant
  24 T+: bfloat16
Sqrt
  6 in: X=T out: Y=T T: floats
  13 T+: bfloat16
Squeeze
  1 in: data=T out: squeezed=T attrs: axes=ints T: classic
  11
  13 in: data=T axes=int64? attrs: T+: bfloat16
  21 T+: float8s int4 uint4   23 T+: float4_e2m1fn   24 T+: float8_e8m0fnu
  25 T+: int2 uint2
StringConcat
  20 in: X=T Y=T out: Z=T T: string
StringNormalizer
  10 in: X=string out: Y=string attrs: case_change_action=string
     is_case_sensitive=int locale=string stopwords=strings
StringSplit
  20 in: X=T1 out: Y=T2 Z=T3 attrs: delimiter=string maxsplit=int T1: string T2:
     string T3: int64
Sub
  7 in: A=T B=T out: C=T T: floats wide
  13 T+: bfloat16   14 T+: bytes int16 uint16
Sum
  6 in: data_0=T+ out: sum=T T: floats
  8   13 T+: bfloat16
SwiGLU
  28 in: A=T B=T out: Y=T attrs: alpha=float T: floats bfloat16
Swish
  24 in: X=T out: Y=T attrs: alpha=float T: floats bfloat16
Tan
  7 in: input=T out: output=T T: floats
  22 T+: bfloat16
Tanh
  6 in: input=T out: output=T T: floats
  13 T+: bfloat16
TensorScatter
  24 in: past_cache=T update=T write_indices=int64? out: present_cache=T attrs:
     axis=int mode=string T: classic float8s bfloat16 float4_e2m1fn
     float8_e8m0fnu int4 uint4
TfIdfVectorizer
  9 in: X=T out: Y=T1 attrs: max_gram_length=int! max_skip_count=int!
     min_gram_length=int! mode=string! ngram_counts=ints! ngram_indexes=ints!
     pool_int64s=ints pool_strings=strings weights=floats T: indices string T1:
     float32
ThresholdedRelu
  10 in: X=T out: Y=T attrs: alpha=float T: floats
  22 T+: bfloat16
Tile
  6 in: input=T repeats=T1 out: output=T T: classic T1: int64
  13 T+: bfloat16
TopK
  1 in: X=T out: Values=T Indices=I attrs: axis=int k=int! T: floats I: int64
  10 in: X=T K=int64 attrs: axis=int
  11 attrs+: largest=int sorted=int T+: signed unsigned
  24 T+: bfloat16
Transpose
  1 in: data=T out: transposed=T attrs: perm=ints T: classic
  13 T+: bfloat16   21 T+: float8s int4 uint4   23 T+: float4_e2m1fn
  24 T+: float8_e8m0fnu   25 T+: int2 uint2
Trilu
  14 in: input=T k=int64? out: output=T attrs: upper=int T: classic bfloat16
Unique
  11 in: X=T out: Y=T indices=int64? inverse_indices=int64? counts=int64? attrs:
     axis=int sorted=int T: classic
  28 T+: bfloat16
Unpack
  29 in: X=TStorage count=int64 out: Y=T attrs: axis=int bits=int group_size=int
     radix=int T: uint8 TStorage: uint32 uint8
Unsqueeze
  1 in: data=T out: expanded=T attrs: axes=ints! T: classic
  11
  13 in: data=T axes=int64 attrs: T+: bfloat16
  21 T+: float8s int4 uint4   23 T+: float4_e2m1fn   24 T+: float8_e8m0fnu
  25 T+: int2 uint2
Upsample
  7 in: X=T out: Y=T attrs: mode=string scales=floats! T: classic
  9 in: X=T scales=float32 attrs: mode=string   10 deprecated
Where
  9 in: condition=B X=T Y=T out: output=T B: bool T: classic
  16 T+: bfloat16
Xor
  7 in: A=T B=T out: C=T1 T: bool T1: bool
)";
}

}  // namespace assay::onnx
