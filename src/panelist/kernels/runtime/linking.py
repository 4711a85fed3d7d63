"""Each kernel as one piece of machine code, which is optimised once and shares no function.

Left to itself, Numba optimises a function and turns it into machine code, then does both again
inside every caller. That takes long. The copies also add up in different orders, and which of
them runs depends on what was compiled and what was loaded, so results differ in the last bit.
"""

import gc
from typing import Any, ClassVar

from llvmlite.binding import Linkage
from llvmlite.ir import GlobalVariable, IntType, PointerType
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler

_COMPILED_FROM_PYTHON = "_ZN"  # how such a function's name starts, unlike those of Numba's runtime
_ADDRESS = PointerType(IntType(8))


class _KernelLibrary(JITCodeLibrary):
    def _optimize_final_module(self) -> None:
        for function in self._final_module.functions:
            is_linked_in = function.linkage == Linkage.linkonce_odr
            if is_linked_in and function.name.startswith(_COMPILED_FROM_PYTHON):
                function.linkage = Linkage.internal
        super()._optimize_final_module()


class _PartLibrary(JITCodeLibrary):
    def _optimize_final_module(self) -> None:
        """Left to the kernels that take the part in."""

    def _finalize_final_module(self) -> None:
        """A part never runs by itself. It needs no machine code, only the globals Numba fills."""
        module = self.create_ir_module(self.name)
        for variable in self._final_module.global_variables:
            if variable.linkage == Linkage.common:
                GlobalVariable(module, _ADDRESS, variable.name).initializer = _ADDRESS(None)
                module.get_global(variable.name).linkage = "common"
        places = self.codegen.create_library(self.name)
        places.add_ir_module(module)
        places.finalize()
        self._finalized = True


class KernelCompiler(Compiler):
    library_class: ClassVar[type[JITCodeLibrary]] = _KernelLibrary

    def compile_extra(self, function: Any) -> Any:
        library = self.library_class(self.state.targetctx.codegen(), function.__qualname__)
        library.enable_object_caching()
        self.state.library = library
        # The compiler makes millions of objects; sweeping them takes a tenth of its time.
        was_collecting = gc.isenabled()
        gc.disable()
        try:
            return super().compile_extra(function)
        finally:
            if was_collecting:
                gc.enable()


class PartCompiler(KernelCompiler):
    library_class = _PartLibrary
