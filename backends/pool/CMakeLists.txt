assay_library(assay_wire SOURCES wire.cc DEPS assay_validator assay_service_proto)

assay_library(assay_pool
  SOURCES caller.cc channel.cc device_*.cc lane.cc model_worker.cc pool.cc protocol.cc refusal.cc
          shared_memory.cc single_task.cc slot_queue.cc trial_worker.cc worker_*.cc
  DEPS assay_wire assay_trial assay_worker_proto absl::cord)
