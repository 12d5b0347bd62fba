; A matrix product on the cube cores of duo.json, and then an addition on its vector cores.
region matmul
  cores cube
    launch
    set mac mte2 0        ; two buffers are free
    set mac mte2 0
    repeat 100
      wait mac mte2 0
      load 16kB
      set mte2 mac 0
      wait mte2 mac 0
      mmad macs=2097152 type=fp16
      set mac mte2 0
    end
    set mac fixpipe 0
    wait mac fixpipe 0
    result 32kB
  end
  sync
end
region add
  kernel                  ; clears the flags
  cores vector
    launch
    set mte3 mte2 0
    set mte3 mte2 0
    repeat 20
      wait mte3 mte2 0
      load 16kB
      set mte2 vec 0
      wait mte2 vec 0
      vadd ops=4096
      set vec mte3 0
      wait vec mte3 0
      store 8kB
      set mte3 mte2 0
    end
  end
  sync
end
