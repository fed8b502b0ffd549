# Written by lock.py.
linux-64:
- _openmp_mutex ==4.5[sha256=1dd3fffd892081df9726d7eb7e0dea6198962ba775bd88842135a4ddb4deb3c9]
- libgcc ==16.2.0[sha256=e031634c3a928f9594eba868bc46ef5230d6571a364a0c63215b06c4563bfcea]
- libgfortran ==16.2.0[sha256=9682ae4dd11487e10b904b3cb3ab6379cad25233d45fdfdf90d54349df244494]
- libgfortran5 ==16.2.0[sha256=04dbab12c925b92977bb835dd2f5eda413607afa79f95a554e5a04b07a380322]
- libgomp ==16.2.0[sha256=92a0bb350c7be6a4eedcb4e111c60aefd176018e6b1c009a6e025dbe9bbcd758]
- libopenblas ==0.3.34[sha256=69a722751e14eab2eb3bfdcb9acb1187afbd962b0c49b48d829341e0f6787f60]
- openblas ==0.3.34[sha256=0e8629ce8f0f5ccce78535ed43dcdb8165f7b9541d5e3def6639850737d400e2]
linux-aarch64:
- openblas ==0.3.34 pthreads*
osx-64:
- openblas ==0.3.34
osx-arm64:
- openblas ==0.3.34
