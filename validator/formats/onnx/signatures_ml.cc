#include "validator/formats/onnx/signature_text.h"

namespace assay::onnx {

std::string_view MlSignatures() {
  return R"(
ArrayFeatureExtractor
  1 in: X=T Y=int64 out: Z=T T: indices float32 float64 string
Binarizer
  1 in: X=T out: Y=T attrs: threshold=float T: indices float32 float64
CastMap
  1 in: X=T1 out: Y=T2 attrs: cast_to=string map_form=string max_map=int T1:
     variant T2: float32 int64 string
CategoryMapper
  1 in: X=T1 out: Y=T2 attrs: cats_int64s=ints cats_strings=strings
     default_int64=int default_string=string T1: int64 string T2: int64 string
DictVectorizer
  1 in: X=T1 out: Y=T2 attrs: int64_vocabulary=ints string_vocabulary=strings
     T1: variant T2: float32 float64 int64 string
FeatureVectorizer
  1 in: X=T1+ out: Y=float32 attrs: inputdimensions=ints T1: indices float32
     float64
Imputer
  1 in: X=T out: Y=T attrs: imputed_value_floats=floats
     imputed_value_int64s=ints replaced_value_float=float
     replaced_value_int64=int T: indices float32 float64
LabelEncoder
  1 in: X=T1 out: Y=T2 attrs: classes_strings=strings default_int64=int
     default_string=string T1: int64 string T2: int64 string
  2 attrs: default_float=float default_int64=int default_string=string
     keys_floats=floats keys_int64s=ints keys_strings=strings
     values_floats=floats values_int64s=ints values_strings=strings T1+: float32
     T2+: float32
  4 attrs+: default_tensor=tensor keys_tensor=tensor values_tensor=tensor T1+:
     float64 int16 int32 T2+: float64 int16 int32
LinearClassifier
  1 in: X=T1 out: Y=T2 Z=float32 attrs: classlabels_ints=ints
     classlabels_strings=strings coefficients=floats! intercepts=floats
     multi_class=int post_transform=string T1: indices float32 float64 T2: int64
     string
LinearRegressor
  1 in: X=T out: Y=float32 attrs: coefficients=floats intercepts=floats
     post_transform=string targets=int T: indices float32 float64
Normalizer
  1 in: X=T out: Y=float32 attrs: norm=string T: indices float32 float64
OneHotEncoder
  1 in: X=T out: Y=float32 attrs: cats_int64s=ints cats_strings=strings
     zeros=int T: indices float32 float64 string
SVMClassifier
  1 in: X=T1 out: Y=T2 Z=float32 attrs: classlabels_ints=ints
     classlabels_strings=strings coefficients=floats kernel_params=floats
     kernel_type=string post_transform=string prob_a=floats prob_b=floats
     rho=floats support_vectors=floats vectors_per_class=ints T1: indices
     float32 float64 T2: int64 string
SVMRegressor
  1 in: X=T out: Y=float32 attrs: coefficients=floats kernel_params=floats
     kernel_type=string n_supports=int one_class=int post_transform=string
     rho=floats support_vectors=floats T: indices float32 float64
Scaler
  1 in: X=T out: Y=float32 attrs: offset=floats scale=floats T: indices float32
     float64
TreeEnsemble
  5 in: X=T out: Y=T attrs: aggregate_function=int leaf_targetids=ints!
     leaf_weights=tensor! membership_values=tensor n_targets=int
     nodes_falseleafs=ints! nodes_falsenodeids=ints! nodes_featureids=ints!
     nodes_hitrates=tensor nodes_missing_value_tracks_true=ints
     nodes_modes=tensor! nodes_splits=tensor! nodes_trueleafs=ints!
     nodes_truenodeids=ints! post_transform=int tree_roots=ints! T: floats
TreeEnsembleClassifier
  1 in: X=T1 out: Y=T2 Z=float32 attrs: base_values=floats class_ids=ints
     class_nodeids=ints class_treeids=ints class_weights=floats
     classlabels_int64s=ints classlabels_strings=strings nodes_falsenodeids=ints
     nodes_featureids=ints nodes_hitrates=floats
     nodes_missing_value_tracks_true=ints nodes_modes=strings nodes_nodeids=ints
     nodes_treeids=ints nodes_truenodeids=ints nodes_values=floats
     post_transform=string T1: indices float32 float64 T2: int64 string
  3 attrs+: base_values_as_tensor=tensor class_weights_as_tensor=tensor
     nodes_hitrates_as_tensor=tensor nodes_values_as_tensor=tensor
  5 deprecated
TreeEnsembleRegressor
  1 in: X=T out: Y=float32 attrs: aggregate_function=string base_values=floats
     n_targets=int nodes_falsenodeids=ints nodes_featureids=ints
     nodes_hitrates=floats nodes_missing_value_tracks_true=ints
     nodes_modes=strings nodes_nodeids=ints nodes_treeids=ints
     nodes_truenodeids=ints nodes_values=floats post_transform=string
     target_ids=ints target_nodeids=ints target_treeids=ints
     target_weights=floats T: indices float32 float64
  3 attrs+: base_values_as_tensor=tensor nodes_hitrates_as_tensor=tensor
     nodes_values_as_tensor=tensor target_weights_as_tensor=tensor
  5 deprecated
ZipMap
  1 in: X=float32 out: Z=T attrs: classlabels_int64s=ints
     classlabels_strings=strings T: variant
)";
}

}  // namespace assay::onnx
