# Every key, with its default. Your own file holds only what differs:
#     ./run --configfile mine.yaml
# Paths are relative to the folder you run from. Angles are degrees; sizes are pixels.

name: demo              # with --configfile, that file's stem
results_dir: results    # outputs go to <results_dir>/<name>/
device: auto            # auto (CUDA where there is one), cpu, or cuda, which asks Slurm for GPUs
precision: auto         # of training: auto (bfloat16 where the hardware has it), float32 or bfloat16

cluster:                # for --profile slurm; no result depends on these but through rounding
  account: null
  partition: null
  gpu_partition: null   # null: the same partition
  min_cpus: 2           # of a job that can use several; it asks for more as its work grows
  max_cpus: 8
  max_memory_gb: 64     # no job asks for more, even on a retry
  max_hours: 24         # training that is cut off goes on from its last epoch

lensless:
  enabled: auto         # true, false, or auto: off if it is synthetic and the other study is not
  shards: 4             # jobs that share each per-frame stage; no result depends on it
  frames: {source: synthetic, path: null}   # or manifest (a file); folders, openeds2020, openeds2019, mpiigaze (a folder)
  bit_depth: auto       # the bits that 16-bit images use; auto: 12 if no pixel is over 4095, else 16

  synthetic:            # the built-in renderer
    people: 240         # in all; `split` gives them their roles
    sessions: 2         # per person, each with one recording
    frames: 100         # per session of a gallery person
    training_frames: 12 # per session of everyone else
    size: [96, 64]      # width, height
    frame_rate: 10      # Hz
    independent_frames: false   # true: no fixations, so no frame says anything of the next
    # Sources of variation: 0 is none, 1 is typical, 3 is the most.
    anatomy: 1.0        # lids, lashes, iris, skin
    habits: 1.0         # where a person tends to look, for how long, and how often they blink
    session: 1.0        # headset placement and lighting
    seed: 0

  openeds2020:
    people: null        # a table of clip, person and perhaps session; null: each clip is a "person"
    clips: 360          # chosen at random when there is no table
    seed: 0
  openeds2019:
    subset: auto        # sequence, segmentation or generative; auto: the first of them that is there
    frames: 100         # the first of each person; null: all
  mpiigaze:
    eyes: both          # both, left or right; right eyes are mirrored
    frames_per_day: 25  # evenly spaced; null: all

  split:                # people per role, unless the manifest has a `role` column; the rest train
    gallery: auto       # half of the people, at most 36
    validation: auto    # a tenth of the people, at most 36
    seed: 0

  optics:
    measurements: auto  # simulated; captured, by a real camera; auto: captured if the manifest lists any
    psf: contour        # contour, diffuser, or the path of a measured PSF: an image, .npy or .mat
    psf_seed: 0         # which generated PSF
    psf_scale: 1.0      # the PSF's longer side over the sensor's; `native` keeps a measured size
    psf_shift: [0, 0]   # sensor pixels, right and down
    dark_level: auto    # of a measured PSF, in the file's units; auto reads it from the corners
    sensor_size: auto   # [width, height]; auto: the commonest frame size, enlarged to 64 or more
    noise: 0.01         # standard deviation, as a share of each measurement's peak
    noise_seed: 0

  reconstruction:       # by an attacker who knows the PSF
    method: auto        # learned, wiener or iterative; auto: learned, or wiener for captures without crops
    smoothness: 0.3     # of wiener and iterative; raise it for noisier measurements
    iterations: 60

  tensors:
    resize: 224         # every image is first resized to this square
    probe_size: 32      # then to this one for the surfaces `crop` and `lensless`
    encoder_size: 32    # and to this one for the encoders
    encoder_input: auto # reconstruction (by the learned inverse) or measurement; auto: the first, given crops
    antialias: true

  mae:
    backbone: vit_tiny  # timm's: 192 wide with 3 heads; or vit_small, 384 with 6
    stem: convolutions  # how pixels become tokens: by a few convolutions, or as plain patches
    pretrained: null    # a timm model's name or folder, which replaces the backbone and its pretraining
    patch_size: 8
    depth: 3
    mask_ratio: 0.75
    decoder_width: 96
    decoder_depth: 1
    seed: 0
    # With `epochs: auto`, a small training set is gone through more often.
    pretrain: {epochs: auto, batch_size: 64, learning_rate: 0.001, weight_decay: 0.05}
    finetune: {epochs: auto, batch_size: 64, learning_rate: 0.001, weight_decay: 0.05}

  gspl:                 # a separate convolutional gaze model
    width: 8            # of its bottleneck
    channels: [16, 32, 64]
    seed: 0
    train: {epochs: auto, batch_size: 64, learning_rate: 0.003, weight_decay: 0.05}

  bottleneck:           # on the frozen MAE backbone
    width: 8
    seed: 0
    train: {epochs: 20, batch_size: 128, learning_rate: 0.003, weight_decay: 0.01}

  # Runs in all, each with the next seed. The ladder shows how much its rates differ between them.
  repeats: {encoders: 1, splits: 1}

  gaze_split: {rows: 8, columns: 16, pitch: 30, yaw: 45}   # the grid spans +-pitch and +-yaw

  # Surfaces of your own, which join the ladder. For example:
  #   telemetry: {table: telemetry.csv}
  #   ours: {model: "mymodel:embed", reads: measurements, files: [weights.pt]}
  #   both: {join: [token, residual]}
  surfaces: {}

  audit:
    protocols: [blocks, cross_recording, cross_session]   # also random, max_gap, leave_block_out, tiles
    # The whole panel of attackers always runs. These probes also run with every seed, as in the paper.
    attackers: [linear, mlp]    # also knn, whitened, forest, strongest, and your own module:function
    seeds: [0, 1, 2, 3, 4]
    pca_components: 8

  controls:             # the experiments of the target `controls`
    protocols: [blocks, cross_session]   # for those that have no protocol of their own
    costly_protocols: [blocks]           # for the ResNet and the changed optics
    resnet_weights: hub # hub; a safetensors file of a ResNet-18, or its folder; or null to go without
    psf_shift: [2, 0]
    gspl_seeds: 3       # trainings in all, counting up from gspl.seed
    smoothing: 1.0      # added to the count of every token
    tiles: {windows: [1, 2, 5, 10, 15, 20, 25], trials: 20, attackers: [mlp]}
    verification: {surfaces: [embedding, gaze], calibration_share: 0.3333, seed: 0}
    calibration:
      backbone: same    # the MAE itself; or vit_tiny or vit_small, trained like it
      frames: 25        # per person, evenly spaced over their enrolment
      ridge: 4.0        # square degrees; holds the correction's slopes near zero

  # Named changes to this section, compared by the target `variants`. For example:
  #   diffuser: {optics: {psf: diffuser}, surfaces: [crop, lensless]}   # default: the whole ladder
  variants: {}

streams:
  enabled: auto
  shards: auto          # jobs that share the reading; auto is one for each 100 MB. No result depends on it
  recordings: {source: synthetic, path: null}   # or manifest (a file); stream_folders, gear, eyenavgs, gazebase, gazebasevr, holoassist (a folder)

  synthetic:            # the built-in generator
    people: 20
    sessions: 2         # per person
    recordings: 2       # per session
    segments: 10        # per recording
    seconds: [2, 8]     # the shortest and the longest segment
    actions: 8
    # Effects: 0 is none, 1 is typical, 3 is the most.
    action: 1.0         # fixation times, saccade sizes and directions, head movement
    person: 1.0         # a person's own timing, reach, resting gaze and blinks
    session: 1.0        # the tracker's offset and noise
    seed: 0

  format:               # of the stream files that a manifest or a folder holds; see docs/devices.md
    device: auto        # auto: recognised from each file's header; none; or a name, such as neon
    time: time          # numbers, or ISO dates with times
    time_unit: s        # s, ms, us, ns or ticks (100 ns)
    gaze: [gaze_x, gaze_y, gaze_z]   # or two columns; or a quaternion's x, y, z, w; or one that holds a vector
    gaze_kind: auto     # three columns may be a point; two may be angles, tangent angles, pixels or shares
    gaze_frame: head    # head, world, or level: it turns with the head but never tilts
    screen: null        # for pixels and shares: {pixels: [1920, 1080], size: [53, 30], distance: 60}
    valid: valid        # may be absent under this name
    valid_codes: []     # the values of that column which mean valid, if not true and 1
    min_confidence: null   # or the least value of that column which does
    blink: null         # a column that is neither empty nor false during a blink
    rows: {}            # only the rows with these values are read, as in {Sensor: Eye Tracker}
    person: null        # a column that names the person, if not person, participant or subject
    head: [head_qx, head_qy, head_qz, head_qw]   # may be absent under these names; or three Euler angles
    euler_order: YXZ    # as in SciPy: capitals are intrinsic
    angle_unit: deg     # deg or rad
    axes: [right, up, forward]   # where the file's x, y and z point; left or down mirrors an angle of gaze
    head_axes: null     # the same for the head, if they differ
    eye: null           # a column that tells interleaved eyes apart

  holoassist:
    annotations: null   # null: the one *annotation*.json in the folder, gzipped or not
    identity: prefix    # prefix (R060), or number (60), which joins R060 with z060

  cleaning:
    rate: 30            # Hz, to which segments are resampled
    max_gap: 0.15       # seconds; nothing longer is interpolated
    frozen: 1.0         # seconds of exactly constant gaze that count as lost tracking
    min_valid: 0.5      # the share of a segment that must hold gaze
    window: 5.0         # seconds, for files without start and end
    min_seconds: 1.0
    max_seconds: 500.0  # longer segments are cut to this
    head_pose: relative # to each segment's mean pose; or absolute

  labels: {min_events: 30, min_recordings: 3}   # rarer actions are dropped

  engineered: {window: 1.0, saccade_speed: 50.0}   # seconds; degrees per second
  heatmap: {window: 1.0, size: 16, extent: 30.0}   # it spans +-extent in yaw and pitch

  encoders:             # the same for all three representations
    channels: 48
    hidden: 64          # per direction of the GRU
    embedding: 128
    dropout: 0.2
    temperature: 0.1
    patience: 5         # of the re-identification head
    # decay multiplies the learning rate after each epoch.
    pretrain: {epochs: 30, batch_size: 64, learning_rate: 0.002, weight_decay: 1.0, decay: 0.95}
    head: {epochs: 30, batch_size: 64, learning_rate: 0.005, weight_decay: 0.01, decay: 0.95}

  # Surfaces of your own, which join the ladder. For example:
  #   features: {model: "mymodule:describe"}
  #   both: {join: [features, heatmap]}
  surfaces: {}

  audit:
    protocols: [segments, cross_recording, cross_session]
    attackers: [linear, mlp]    # as for the lensless study; densenet adds a learned attacker
    seeds: [55, 777, 1337]
    split_seed: 0       # every seed trains and tests on the same split

  # Named changes to this section, compared by the target `variants`. For example:
  #   slow: {cleaning: {rate: 10}, surfaces: [raw]}   # default: the log and its three representations
  variants: {}

attackers:
  validation_fraction: 0.1    # of enrolment, held out for early stopping
  linear: {c: 1.0, max_iterations: 500}   # c: inverse L2 strength, as in scikit-learn
  mlp: {hidden: 256, learning_rate: 0.001, l2: 0.0001, batch_size: 200, max_epochs: 200, patience: 10}
  knn: {neighbours: 5}
  whitened: {shrinkages: [0.3, 0.03, 0.001, 0.00001]}   # of the covariance, chosen on validation
  forest: {trees: 100, max_dimensions: 32}     # it leaves wider surfaces alone
  template: {shrinkage: 0.001}                 # of verification's distance; 1 makes it Euclidean
  dynamics: {kernels: 320}                     # random convolutions of a stream, with 12 features each
  densenet:                                    # it runs only where a list of attackers names it
    layers: 8
    growth: 32          # channels that each layer adds
    embedding: 128
    crop: 256           # steps of a segment that one training example holds
    train: {epochs: 60, batch_size: 32, learning_rate: 0.005, weight_decay: 0.05}

statistics:
  draws: 10000          # for each interval and each permutation test
  seed: 0
  margin: 0.05          # of the equivalence test
  windows: [1]          # samples that an attacker sees at once, such as [1, 25]; or seconds, such as 50s
  false_alarms: 0.01    # the share of strangers' samples that open-set identification may accept

budget:                 # for the target `budget`
  surfaces: {}          # the highest top-1 that each may allow, such as {token: 0.1, engineered: 0.2}
  protocol: null        # its rotated form is judged; null: whichever of the study's protocols leaks most
  window: 1             # samples that the attacker sees at once; for streams also seconds, such as 30s

defences:               # for the target `defences`; docs/defences.md says what each does
  budget: 0.4           # the highest top-1, for a surface that has none in budget.surfaces
  window: 25            # releases that the attacker sees at once, beside a single one
  protocols: auto       # cross_session where the data allow, else the study's; or a list
  further_attackers: []   # beside the panel and the study's own, such as densenet or module:function
  seed: 0               # of noise, masks and keys, and of which people choose a setting
  adversary: {epochs: 30, batch_size: 128, learning_rate: 0.003, weight_decay: 0.01}
  # Strengths. Zero, which is no defence, is always added; [] leaves a defence out.
  lensless:
    mask: [3, 30, 3000]           # spots in the PSF: from lenslets to a strong diffuser
    sensor_noise: [0.1, 0.3, 1]   # added, as a share of each measurement's peak
    sensor_binning: [3, 4, 5]     # halvings of each side
    shared_key: [1]               # the share of the light that passes through the key
    person_key: [1]
    session_key: [1]
    frame_key: [1]
    bottleneck: [3, 5, 7]         # halvings of the embedding's width
    noise: [0.5, 1, 3]            # in each value's standard deviations
    erasure: [8, 32, 128]         # directions
    adversarial: [1, 5, 25]       # the adversary's weight
    rotation: [90]                # degrees
    token_grid: [1, 2, 3]         # halvings of its rows and columns
    gaussian: [2, 5, 15]          # degrees, on each axis
    laplace: [2, 5, 15]           # degrees: the mean radius
    spatial: [5, 15, 40]          # degrees: a cell's side
    temporal: [2, 9, 29]          # further frames for which each released one is held
    smoothing: [2, 9, 29]         # earlier frames in the mean
    dead_zone: []                 # degrees: the radius that gaze must leave before the output moves
  streams:                        # the same, in steps of streams.cleaning.rate
    gaussian: [1, 5, 25]
    laplace: [1, 5, 25]
    spatial: [3, 10, 30]
    temporal: [2, 9, 29]
    smoothing: [2, 9, 29]
    dead_zone: []
    resynthesis: []               # degrees: the radius of a zone
    clock: []                     # Hz
  # Your own. For example:
  #   clipped: {surface: embedding, function: "mymodule:clip", strengths: [1, 2]}
  #   small: {surface: gspl, variants: {1: {gspl: {width: 4}}, 2: {gspl: {width: 2}}}}
  own: {}

report:
  font: DejaVu Sans   # of the figures; any that matplotlib finds, such as STIXGeneral
  font_size: 8        # in points
  width: 7            # in inches; panels are stacked to fit, and the few that cannot be stay wider
  # PNG figures of your own, for report.html and the archive; see docs/developing.md. For example:
  #   "Rates by surface": {path: results/demo/mine.png, caption: "From leakage.csv."}
  figures: {}

archive:
  example_figures: false   # true publishes the figures that show single eyes and gaze traces
  # For the archive's .zenodo.json:
  title: null              # by default it is made from the name
  creators: []             # each as "Family, Given"
  license: null            # as Zenodo names it, such as cc-by-4.0
