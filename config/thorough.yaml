# Every probe with every seed, the DenseNet on streams, and windows of 25 samples. The DenseNet
# wants a GPU. Put your own file after this one:
#     ./run --configfile config/thorough.yaml mine.yaml
lensless:
  audit: {attackers: [linear, mlp, knn, whitened, forest, strongest]}
streams:
  audit: {attackers: [linear, mlp, knn, whitened, forest, strongest, densenet]}
statistics: {windows: [1, 25]}
