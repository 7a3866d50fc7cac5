# The lensless paper's sizes: 360 subjects with 100 frames each, which split 288/36/36, and the
# whole ViT-Tiny at 224. The paper gives no training schedule; these are ours. It wants a GPU: on
# Slurm, set `device: cuda`. The data are built in until a second file names others:
#     lensless: {frames: {source: openeds2020, path: OpenEDS2020/GazePrediction}}
#     streams: {recordings: {source: holoassist, path: HoloAssist}}
#     ./run paper --configfile config/paper.yaml mine.yaml
lensless:
  shards: 24
  synthetic: {people: 360, sessions: 1, frames: 100, training_frames: 100, size: [640, 400], frame_rate: 100}
  tensors: {encoder_size: 224, encoder_input: measurement}
  mae:
    stem: patches
    patch_size: 16
    depth: 12
    decoder_width: 128
    decoder_depth: 4
    pretrain: {epochs: 100, batch_size: 256, learning_rate: 0.00015}
    finetune: {epochs: 50, batch_size: 128, learning_rate: 0.0005}
  gspl:
    channels: [16, 32, 64, 128, 128]
    train: {epochs: 50, batch_size: 128, learning_rate: 0.001}
  bottleneck:
    train: {epochs: 50}
  controls:
    calibration: {backbone: vit_small}

# Our reading of the gaze-representation paper. It gives no heatmap size and no batch size: the
# first is our choice, and the second is EHTask's, whose network that paper follows.
streams:
  holoassist: {identity: number}
  cleaning: {head_pose: absolute}
  heatmap: {size: 32}
  encoders:
    pretrain: {batch_size: 256}
    head: {batch_size: 256}
