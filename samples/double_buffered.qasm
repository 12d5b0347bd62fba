; The work of naive.qasm with two buffers each way: while one block is multiplied, DMA fetches the
; next and writes back the one before.
region product
  kernel
  alloc 160kB
  dma.load 64kB
  loop 63
    dma.load 64kB               ; the next block
    wait ext_load, 1            ; all but that one have arrived
    flow.load 64kB
    loop 128
      cp r1, [p0]
      add p0, p0, 256
      mac r0, r1, r2, steps=16
    end
    bar
    wait ext_store, 1           ; an output buffer is free
    ocm.store 16kB
    wait store
    dma.store 16kB
  end
  wait ext_load                 ; the last block has no next
  flow.load 64kB
  loop 128
    cp r1, [p0]
    add p0, p0, 256
    mac r0, r1, r2, steps=16
  end
  bar
  wait ext_store, 1
  ocm.store 16kB
  wait store
  dma.store 16kB
  wait ext_store
end
