# Each kind of problem that benchdnn's notation can state, at sizes that no block divides evenly.
backends: [tenferro-direct, pytorch-cpu, jax-cpu, onednn, onednn-previous]
allocating: [tenferro-direct, pytorch-cpu, jax-cpu]
sections: {reused: {title: Reused}, allocated: {title: Allocated}}
problems:
  - --eltwise --alg=abs,exp,gelu_erf,gelu_tanh,log,logistic,relu_dst,sqrt,square,tanh 3x5
  - --eltwise --alg=elu,relu,swish --alpha=0.5,1 --tag=axb 2x3x5
  - --eltwise --alg=clip,linear --alpha=0.25 --beta=0.5 3x5
  - --eltwise --tag=aBx8b 2x3x5
  - --reorder --sdt=f32,s8 --ddt=f32,s8,bf16 --stag=nhwc --dtag=nChw4c 2x8x3x5
  - --reorder --dtag=aBx8b 2x3x5
  - --conv --dir=FWD_D,FWD_B mb2ic3ih9iw7oc4kh3kw2sh2sw1ph1pw0
  - --conv g2mb2ic4iw9oc6kw3dw1pw2
  - --conv mb1ic2id4oc3kd2
  - --conv mb1ic2ih6oc3oh3kh3sh2ph0
