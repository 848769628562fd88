# Every later urmock must read this file as it is.
version: 1
platforms:
  - backend: level_zero
    name: Workstation
    devices:
      - &card
        type: gpu
        count: 2
        name: Card
        vendor_id: 0x8086
        global_mem_size: 12 GiB
        max_work_group_size: 256
        sub_group_sizes_intel: [16, 32]
        double_fp_config: []
        single_fp_config: [round_to_nearest, inf_nan]
        queue_properties: profiling_enable
        image_support: false
        bandwidth: 16 GB/s
        latency: 8us
        tiles: 4
        peers: access
        temperature: 71.5
        memory_health: degraded
        unsupported: [fan_speed]
      - <<: *card
        count: 1
        name: Spare
        uuid: 0123abcd-0000-0000-0000-000000000000
  - backend: opencl
    devices:
      - type: cpu
        max_compute_units: 4
