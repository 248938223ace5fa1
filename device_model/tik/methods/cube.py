"""The cube unit: loads into L0, mmad, the ways out of L0C, and matmul, which is made of them."""

from typing import Any

from device_model.isa.cube.fixpipe import Quantisation
from device_model.products import Memory
from device_model.tik.errors import bad_parameter, not_modelled
from device_model.tik.methods.family import WIDE, method
from device_model.tik.methods.moves import Moves
from device_model.tik.standins.platform import scope_ca, scope_cb
from device_model.tik.support import short_name
from device_model.tik.tensors import Tensor
from device_model.units import BLOCK, FRACTAL, ceil_div

_LARGEST = 4095


def _signature(*tensors: Tensor) -> str:
    return "".join(short_name(tensor.dtype) for tensor in tensors)


class Cube(Moves):
    # fmt: off
    @method
    def load2dv1(
        self, dst: Tensor, src: Tensor, index: Any, repeat_times: Any, src_stride: Any, sid: Any,
        if_transpose: bool = False, addr_mode: Any = None,
    ) -> None:
        self._defaults_only(addr_mode=addr_mode not in (None, 0, "inc"))
        self._load(dst, src, index, repeat_times, src_stride, 0, if_transpose)

    @method
    def load2dv2(
        self, dst: Tensor, src: Tensor, start_index: Any, repeat_times: Any, dst_gap: Any,
        src_stride: Any, sid: Any, if_transpose: bool = False, addr_mode: Any = None,
    ) -> None:
        self._defaults_only(addr_mode=addr_mode not in (None, 0, "inc"))
        self._load(dst, src, start_index, repeat_times, src_stride, dst_gap, if_transpose)

    def _load(
        self, dst: Tensor, src: Tensor, start: Any, repeats: Any, src_stride: Any,
        dst_gap: Any = 0, transpose: bool = False,
    ) -> None:
        self._program.issue(
            "LoadData",
            dst=self._tensor("dst", dst, None),
            src=self._tensor("src", src, None),
            start=self._ranged("the start index", start, 0, WIDE),
            repeats=self._repeats(repeats),
            src_stride=self._ranged("src_stride", src_stride, 0, WIDE),
            dst_gap=self._ranged("dst_gap", dst_gap, 0, WIDE),
            transpose=bool(transpose),
        )

    @method
    def mmad(
        self, dst_fm: Tensor, src_fm: Tensor, src_filter: Tensor,
        matrix_m: Any, matrix_k: Any, matrix_n: Any, is_bias: int, *more: Any, **options: Any,
    ) -> None:
        self._defaults_only(**options, **{"its optional arguments": any(more)})
        c = self._tensor("dst_fm", dst_fm, Memory.L0C)
        a = self._tensor("src_fm", src_fm, Memory.L0A)
        b = self._tensor("src_filter", src_filter, Memory.L0B)
        self._require_support("mmad", _signature(a, b, c))
        m = self._ranged("matrix_m", matrix_m, 0, _LARGEST)
        k = self._ranged("matrix_k", matrix_k, 0, _LARGEST)
        n = self._ranged("matrix_n", matrix_n, 0, _LARGEST)
        self._program.issue("Mmad", c=c, a=a, b=b, m=m, k=k, n=n, from_zero=is_bias == 0)

    @method
    def tensor_mov(
        self, dst: Tensor, src: Tensor, block_mode: str, nburst: Any, burst_len: Any,
        dst_stride: Any, src_stride: Any, deqscale: Any = None, sid_store_mode: int = 0,
        relu: bool = False, **options: Any,
    ) -> None:
        self._defaults_only(**options)
        sizes = nburst, burst_len, src_stride, dst_stride
        if Memory.L0C in self._path(dst, src):
            self._defaults_only(sid_store_mode=sid_store_mode)
            self._copy_fractals(dst, src, *sizes, block_mode=block_mode, scale=deqscale, relu=relu)
        else:
            self._defaults_only(deqscale=deqscale, relu=relu)
            self._copy_blocks(dst, src, *sizes)

    # fmt: on

    @method
    def matmul(
        self,
        dst: Tensor,
        a: Tensor,
        b: Tensor,
        m: int,
        k: int,
        n: int,
        init_l1out: bool = True,
        bias: Tensor | None = None,
    ) -> None:
        """`a` is (k/k0, m, k0), `b` is (k/k0, n, k0) and `dst` is (n/16, m, 16)."""
        self._defaults_only(bias=bias)
        self._tensor("dst", dst, Memory.L0C)
        operands = self._tensor("a", a, Memory.L1), self._tensor("b", b, Memory.L1)
        self._require_support("matmul", _signature(*operands, dst))
        k0 = BLOCK * 8 // a.type.bits
        for name, size, most in (("m", m, 4096), ("k", k, 1024 * k0), ("n", n, 4096)):
            self._ranged(name, size, 1, most)
        bands, columns, fractal = ceil_div(m, FRACTAL), ceil_div(n, FRACTAL), FRACTAL * k0
        room = self._program.product.memory_bytes[Memory.L0A] // (FRACTAL * BLOCK)
        if max(bands, columns) > room:
            raise not_modelled(f"matmul with m or n above {room * FRACTAL}")
        step = min(room // max(bands, columns), _LARGEST // k0)
        for first in range(0, ceil_div(k, k0), step):
            depth = min(step * k0, k - first * k0)
            strips = ceil_div(depth, k0)
            with self.new_stmt_scope():
                left = self.Tensor(a.dtype, (bands * strips * fractal,), scope_ca, "a in L0A")
                right = self.Tensor(b.dtype, (strips * columns * fractal,), scope_cb, "b in L0B")
                self._program.locate("matmul")
                for band in range(bands):
                    self._load(
                        left[band * strips * fractal], a, first * bands + band, strips, bands
                    )
                self._load(right, b, first * columns, strips * columns, 1)
                self._program.issue(
                    "Mmad",
                    c=dst,
                    a=left,
                    b=right,
                    m=bands * FRACTAL,
                    k=depth,
                    n=n,
                    from_zero=init_l1out and first == 0,
                )

    @method
    def fixpipe(
        self,
        dst: Tensor,
        src: Tensor,
        cburst_num: Any,
        burst_len: Any,
        dst_stride: Any,
        src_stride: Any,
        extend_params: dict[str, Any] | None = None,
    ) -> None:
        """Each burst is a strip of 16 columns, of `burst_len` blocks in L0C."""
        self._tensor("dst", dst, Memory.GM)
        self._require_support("fixpipe", _signature(self._tensor("src", src, Memory.L0C), dst))
        options = dict(extend_params or {})
        relu, quantise = options.pop("relu", False), options.pop("quantize_params", None)
        self._defaults_only(**options)
        mode = quantise["mode"] if quantise else None
        if mode not in (None, "fp322fp16"):
            raise not_modelled(f"fixpipe in mode {mode}")
        if (mode is None) != (dst.type == src.type):
            raise bad_parameter(f"fixpipe of {src.type} to {dst.type} does not go with mode {mode}")
        length = self._ranged("burst_len", burst_len, 1, WIDE)
        rows = length * BLOCK * 8 // (src.type.bits * FRACTAL)
        src_gap = self._ranged("src_stride", src_stride, 0, WIDE)
        dst_gap = self._ranged("dst_stride", dst_stride, 0, WIDE)
        self._program.issue(
            "Fixpipe",
            dst=dst,
            src=src,
            m=rows,
            n=self._ranged("cburst_num", cburst_num, 1, _LARGEST // FRACTAL) * FRACTAL,
            src_stride=((rows + FRACTAL - 1) // FRACTAL + src_gap) * FRACTAL,
            dst_stride=length * dst.type.bits // src.type.bits + dst_gap,
            mode=Quantisation.F322F16 if mode else Quantisation.NoQuant,
            relu=bool(relu),
        )
