#ifndef ASSAY_SERVER_HTTP_INFERENCE_ROUTES_H_
#define ASSAY_SERVER_HTTP_INFERENCE_ROUTES_H_

#include "server/http/exchange.h"

// The Open Inference Protocol over REST, under /v2.
namespace assay::http {

Answer ServerMetadata(const Exchange& exchange);
Answer ModelReady(const Exchange& exchange);
Answer ModelMetadata(const Exchange& exchange);
Answer ModelConfig(const Exchange& exchange);
Answer ModelStatistics(const Exchange& exchange);
Answer ModelInfer(const Exchange& exchange);
Answer RepositoryIndex(const Exchange& exchange);
Answer RepositoryModelLoad(const Exchange& exchange);
Answer RepositoryModelUnload(const Exchange& exchange);
Answer SystemSharedMemoryRegister(const Exchange& exchange);
Answer SystemSharedMemoryUnregister(const Exchange& exchange);
Answer SystemSharedMemoryStatus(const Exchange& exchange);
// There never is a CUDA region.
Answer CudaSharedMemoryUnregister(const Exchange& exchange);
Answer CudaSharedMemoryStatus(const Exchange& exchange);

}  // namespace assay::http

#endif  // ASSAY_SERVER_HTTP_INFERENCE_ROUTES_H_
