# Real EyeLink recordings, evaluated on another day. docs/results.md says where they come from.
streams:
  recordings: {source: manifest, path: ../shared/data/gazebase/recordings-other-day.csv}
  format: {time: time_ms, time_unit: ms, gaze: [yaw, pitch]}
statistics: {windows: [1, 50s]}
