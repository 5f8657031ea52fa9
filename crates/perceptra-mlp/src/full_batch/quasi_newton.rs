//! The L-BFGS iteration: Newton's method, with the curvature inferred from recent steps.

use alloc::collections::VecDeque;
use alloc::vec::Vec;

use perceptra_core::nalgebra::ComplexField;
use perceptra_core::{Real, Result, check};

use super::line_search::{Measure, Point, search};
use super::{add_scaled, dot, overflow};
use crate::training::Outcome;

/// Iterations in a row that must gain next to nothing. One alone may just have met a kink.
const STALLS_TO_CONVERGE: usize = 5;

/// A step, and how the gradient changed along it.
#[derive(Debug, Default)]
struct Lesson<T> {
    step: Vec<T>,
    change: Vec<T>,
    /// `step · change`, which is positive.
    curvature: f64,
    /// Passes from the first loop of the recursion to the second.
    projection: f64,
}

/// What one iteration hands to the next.
#[derive(Debug, Default)]
pub(super) struct QuasiNewton<T> {
    here: Point<T>,
    next: Point<T>,
    direction: Vec<T>,
    /// The newest is last.
    lessons: VecDeque<Lesson<T>>,
    memory: usize,
    tolerance: f64,
    stalls: usize,
}

impl<T: Real> QuasiNewton<T> {
    pub(super) fn new(parameters: Vec<T>, memory: usize, tolerance: f64) -> Self {
        Self {
            here: Point { parameters, ..Point::default() },
            memory,
            tolerance: tolerance.max(T::EPSILON.as_f64()),
            ..Self::default()
        }
    }

    pub(super) fn parameters(&self) -> &[T] {
        &self.here.parameters
    }

    /// Takes one step downhill, if there is one.
    pub(super) fn iterate(&mut self, measure: &mut Measure<'_, T>) -> Result<Outcome> {
        if self.here.gradient.is_empty() {
            measure(&mut self.here)?;
            if !(self.here.objective.is_finite() && check::all_finite(&self.here.gradient)) {
                return Err(overflow());
            }
        }
        loop {
            let length = self.aim();
            if search(&self.here, &self.direction, length, &mut self.next, measure)? {
                break;
            } else if self.lessons.is_empty() {
                return Ok(Outcome { loss: self.here.loss, converged: true });
            }
            // The lessons mislead here, so try straight down the gradient.
            self.lessons.clear();
        }
        self.learn();
        let gain = self.here.objective - self.next.objective;
        let stalled = gain <= self.tolerance * self.here.objective.abs();
        self.stalls = if stalled { self.stalls + 1 } else { 0 };
        core::mem::swap(&mut self.here, &mut self.next);
        Ok(Outcome { loss: self.here.loss, converged: self.stalls >= STALLS_TO_CONVERGE })
    }

    /// Sets the direction by Nocedal's two-loop recursion, and returns how far to try first.
    fn aim(&mut self) -> f64 {
        let direction = &mut self.direction;
        direction.clear();
        direction.extend(self.here.gradient.iter().map(|&slope| -slope));
        let Some(newest) = self.lessons.back() else {
            return 1.0 / ComplexField::sqrt(dot(direction, direction));
        };
        let scale = T::of(newest.curvature / dot(&newest.change, &newest.change));
        for lesson in self.lessons.iter_mut().rev() {
            lesson.projection = dot(&lesson.step, direction) / lesson.curvature;
            add_scaled(direction, -lesson.projection, &lesson.change);
        }
        direction.iter_mut().for_each(|value| *value *= scale);
        for lesson in &self.lessons {
            let excess = dot(&lesson.change, direction) / lesson.curvature;
            add_scaled(direction, lesson.projection - excess, &lesson.step);
        }
        1.0
    }

    /// Remembers the step from `here` to `next`, in place of the oldest if memory is full.
    fn learn(&mut self) {
        let is_full = self.lessons.len() == self.memory;
        let mut lesson = self.lessons.pop_front_if(|_| is_full).unwrap_or_default();
        lesson.step.clone_from(&self.next.parameters);
        add_scaled(&mut lesson.step, -1.0, &self.here.parameters);
        lesson.change.clone_from(&self.next.gradient);
        add_scaled(&mut lesson.change, -1.0, &self.here.gradient);
        lesson.curvature = dot(&lesson.step, &lesson.change);
        if lesson.curvature > 0.0 {
            self.lessons.push_back(lesson);
        }
    }
}
