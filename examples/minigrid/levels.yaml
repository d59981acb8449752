# Needs: pip install minigrid. The `minigrid:` before an id makes Gymnasium import that package.
name: minigrid
description: Minigrid levels, from an empty room to a locked door.
reward_range: [0, 1]
max_steps: 100
tasks:
  empty:
    entry_point: minigrid:MiniGrid-Empty-Random-5x5-v0
    for_each: &sizes [{size: 5}, {size: 6}, {size: 8}, {size: 12}]
    id: $size
    kwargs: {size: $size}
    prompt: Reach the goal in a room of size $size.
  lava:
    entry_point: minigrid:MiniGrid-LavaGapS5-v0
    for_each: *sizes
    id: $size
    kwargs: {size: $size}
    prompt: Reach the goal through a gap in the lava, in a room of size $size.
  door:
    entry_point: minigrid:MiniGrid-DoorKey-5x5-v0
    for_each: *sizes
    id: $size
    kwargs: {size: $size}
    prompt: Fetch the key, open the door and reach the goal, in a room of size $size.
