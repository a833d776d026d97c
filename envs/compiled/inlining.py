"""Compile a function that only compiled code calls, in as little time as possible.

Left to itself, Numba compiles such a function again for each kind of caller and each constant
argument, and optimises it to machine code that nothing calls, since every caller inlines it.
This uses private parts of Numba, hence its upper bound in requirements/envs.txt.
"""

import inspect
from collections.abc import Callable
from functools import cache
from typing import Any

from numba import typeof, types
from numba.core import cgutils, compiler
from numba.core.codegen import JITCodeLibrary
from numba.core.registry import cpu_target
from numba.core.typing.templates import AbstractTemplate, fold_arguments

_NEVER_CALLED = {"forceinline": True, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}


class _ForLinking(JITCodeLibrary):  # type: ignore[misc]
    """LLVM code that is optimised only as a part of each kernel that it is linked into."""

    def _optimize_functions(self, module: Any) -> None:
        """Simplify each function first, or a large kernel takes ten times as long to compile."""
        module.data_layout = self._codegen._data_layout
        for function in module.functions:
            if not function.is_declaration:
                passes, builder = self._codegen._function_pass_manager()
                passes.run(function, builder)

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


def inlined(function: Callable[..., Any], options: dict[str, Any], field: str | None = None) -> Any:
    """The Numba type of `function`. A call gives `False` if its first argument lacks `field`."""

    @cache
    def signature_for(kinds: tuple[Any, ...]) -> Any:
        context, flags = cpu_target.target_context, compiler.Flags()
        cpu_target.options.parse_as_flags(flags, options | _NEVER_CALLED)
        flags.no_compile = True
        if field and field not in kinds[0].fields:
            context.insert_func_defn([(lambda *_: cgutils.false_bit, function, kinds)])
            return types.boolean(*kinds)
        library = _ForLinking(context.codegen(), function.__qualname__)
        result = compiler.compile_extra(
            cpu_target.typing_context, context, function, kinds, None, flags, {}, library
        )
        context.insert_user_function(function, result.fndesc, [library])
        return result.signature.replace(pysig=inspect.signature(function))

    class Template(AbstractTemplate):  # type: ignore[misc]
        key = function

        def generic(self, given: Any, named: Any) -> Any:
            kinds = fold_arguments(
                inspect.signature(function),
                given,
                named,
                lambda _index, _parameter, kind: types.unliteral(kind),
                lambda _index, _parameter, default: typeof(default),
                None,
            )
            return signature_for(kinds)

    return types.Function(Template)
