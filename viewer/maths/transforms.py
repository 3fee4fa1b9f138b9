"""Affine (..., 4, 4) matrices for row vectors: the translation is row 3."""

import numpy as np

from viewer.maths import Floats, quaternions

_IDENTITY = np.eye(4).tobytes()


def compose(translations: Floats, rotations: Floats, scales: Floats) -> Floats:
    """Scale, then rotate, then translate."""
    matrices = np.zeros((*rotations.shape[:-1], 4, 4))
    matrices[..., :3, :3] = quaternions.to_matrices(rotations) * scales[..., None]
    matrices[..., 3, :3] = translations
    matrices[..., 3, 3] = 1
    return matrices


def decompose(matrices: Floats) -> tuple[Floats, Floats, Floats]:
    """Translations, rotations and scales. Shear is lost, and a mirror goes on the axis that leaves least turn."""
    linear = matrices[..., :3, :3].astype(np.float64)
    scales = np.linalg.norm(linear, axis=-1)
    axes = linear / np.where(scales > 0, scales, 1)[..., None]
    most_reversed = np.arange(3) == np.diagonal(axes, axis1=-2, axis2=-1).argmin(axis=-1)[..., None]
    signs = np.where(most_reversed & (np.linalg.det(axes) < 0)[..., None], -1.0, 1.0)
    axes *= signs[..., None]
    # The nearest rotation also supplies the axes that a zero scale has wiped out.
    skewed = np.abs(axes @ np.swapaxes(axes, -1, -2) - np.eye(3)).max(axis=(-1, -2)) > 1e-5
    if skewed.any():
        before, _, after = _proper_svd(axes[skewed])
        axes[skewed] = before @ after
    return matrices[..., 3, :3].astype(np.float64), quaternions.from_matrices(axes), scales * signs


def split_shear(matrix: Floats) -> tuple[Floats, Floats]:
    """Two matrices without shear whose product is `matrix`; the first only rotates."""
    before, scales, after = _proper_svd(matrix[:3, :3])
    inner, outer = np.eye(4), matrix.copy()
    inner[:3, :3], outer[:3, :3] = before, scales[:, None] * after
    return inner, outer


def _proper_svd(linear: Floats) -> tuple[Floats, Floats, Floats]:
    """Rotation, scales, rotation; any mirror is moved into the smallest scale."""
    before, scales, after = np.linalg.svd(linear)
    before_sign, after_sign = np.sign(np.linalg.det(before)), np.sign(np.linalg.det(after))
    before[..., :, 2] *= before_sign[..., None]
    after[..., 2, :] *= after_sign[..., None]
    scales[..., 2] *= before_sign * after_sign
    return before, scales, after


def invert(matrices: Floats) -> Floats:
    """Inverses; a singular matrix gets its pseudo-inverse, so the result is always finite."""
    given = matrices[..., :3, :3].astype(np.float64)
    # The adjugate is many times quicker than an SVD, and as good for a matrix that is far from singular.
    adjugate = np.cross(given[..., [1, 2, 0], :], given[..., [2, 0, 1], :])
    determinant = np.vecdot(adjugate[..., 0, :], given[..., 0, :])
    regular = np.abs(determinant) > 1e-4 * np.einsum("...ij,...ij", given, given) ** 1.5
    linear = np.swapaxes(adjugate, -1, -2) / np.where(regular, determinant, 1)[..., None, None]
    if not regular.all():
        linear[~regular] = np.linalg.pinv(given[~regular])
    inverse = np.zeros(matrices.shape)
    inverse[..., :3, :3] = linear
    inverse[..., 3:, :3] = -matrices[..., 3:, :3] @ linear
    inverse[..., 3, 3] = 1
    return inverse


def transform_box(box: Floats, matrix: Floats) -> Floats:
    """The (2, 3) box round a (2, 3) box that has gone through a matrix, by Arvo's method."""
    if matrix.tobytes() == _IDENTITY:  # as most are, and this is the quickest way to tell
        return box
    terms = box[:, :, None] * matrix[:3, :3]
    terms.sort(axis=0)
    moved: Floats = terms[:, 0] + terms[:, 1] + terms[:, 2] + matrix[3, :3]
    return moved


def box_around_copies(boxes: Floats, matrices: Floats) -> Floats:
    """The (2, 3) box round one (2, 3) box, or each of (n, 2, 3), that has gone through each of (n, 4, 4) matrices."""
    low, high, linear = boxes[..., :1, :], boxes[..., 1:, :], matrices[:, :3, :3]
    centres, halves = (low + high) / 2 @ linear + matrices[:, 3:, :3], (high - low) / 2 @ np.abs(linear)
    return np.concatenate([(centres - halves).min(axis=0), (centres + halves).max(axis=0)])


def transform_points(points: Floats, matrix: Floats) -> Floats:
    """(n, 3) points through one matrix, or through each of (m, 4, 4) to give (m, n, 3)."""
    moved: Floats = points @ matrix[..., :3, :3] + matrix[..., 3:, :3]
    return moved
