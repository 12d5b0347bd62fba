; 64 blocks of a matrix product on every core. Each block is fetched, multiplied and written back
; in turn, so the MAC array idles during every transfer. Compare double_buffered.qasm.
region product
  kernel
  alloc 80kB                    ; one input buffer and one output buffer
  loop 64
    dma.load 64kB
    wait ext_load
    flow.load 64kB
    loop 128
      cp r1, [p0]
      add p0, p0, 256
      mac r0, r1, r2, steps=16
    end
    bar
    ocm.store 16kB
    wait store
    dma.store 16kB
    wait ext_store
  end
end
