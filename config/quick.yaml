# Both studies, made very small, for a first look at a whole report: ./run quick
# With so few people and so little training, its rates say nothing about any system.
lensless:
  shards: 1
  synthetic: {people: 16, frames: 16, training_frames: 16}
  tensors: {probe_size: 8}
  mae: {depth: 1, pretrain: {epochs: 1}, finetune: {epochs: 3}}
  gspl: {train: {epochs: 3}}
  audit: {protocols: [cross_session], attackers: [linear], seeds: [0]}
streams:
  synthetic: {people: 8, recordings: 1, segments: 12, actions: 2, seconds: [2, 4]}
  labels: {min_events: 1}
  encoders: {pretrain: {epochs: 2}, head: {epochs: 5}}
  audit: {protocols: [cross_session], attackers: [linear], seeds: [0]}
statistics: {draws: 2000}
