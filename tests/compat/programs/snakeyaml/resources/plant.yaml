name: Bottling line
started: 2023-11-05T06:30:00Z
key: !!binary AAECAw==
defaults: &defaults
  retries: 3
  timeout: 1.5
stations:
  - id: 0x10
    mode: FILL
    limits: {<<: *defaults, timeout: 2.25}
    note: >
      Rinse before
      each shift.
  - !!Main$Capper
    id: 17
    mode: CAP
    torque: 1.10
    tags: !!set {night, day}
