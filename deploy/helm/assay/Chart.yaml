apiVersion: v2
name: assay
description: Validates and serves TFLite and ONNX models
version: 0.1.0
appVersion: "0.1.0"
kubeVersion: ">=1.27.0-0"
