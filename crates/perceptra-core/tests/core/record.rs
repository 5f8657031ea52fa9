use perceptra_core::nalgebra::DMatrix;
use perceptra_core::{Persist, Record, Result, Values};

#[derive(Debug, PartialEq)]
struct Tree(DMatrix<f32>, Option<Box<Tree>>);

impl Persist for Tree {
    const KIND: &str = "tree";

    fn write(&self, record: &mut Record) -> Result<()> {
        record.put_matrix("children", &self.0);
        record.put("nested", self.1.is_some());
        self.1.iter().try_for_each(|child| record.put_part("child", &**child))
    }

    fn read(record: &mut Record) -> Result<Self> {
        let child =
            record.take::<bool>("nested")?.then(|| record.take_part("child")).transpose()?;
        Ok(Self(record.take_matrix("children")?, child.map(Box::new)))
    }
}

fn tree() -> Tree {
    let matrix = DMatrix::from_row_slice(2, 3, &[1.0, 2.0, 3.0, 4.0, 5.0, 6.0]);
    Tree(matrix.clone(), Some(Box::new(Tree(matrix, None))))
}

#[test]
fn nested_models_read_back_and_matrices_are_row_major() {
    let record = tree().to_record().unwrap();
    let values = &record.tensors["child.children"].values;
    assert_eq!(*values, Values::F32(vec![1.0, 2.0, 3.0, 4.0, 5.0, 6.0]));
    assert_eq!(Tree::from_record(record), Ok(tree()));
}

#[test]
fn a_damaged_record_names_its_fault() {
    let fault = |damage: fn(&mut Record)| {
        let mut record = tree().to_record().unwrap();
        damage(&mut record);
        Tree::from_record(record).unwrap_err().to_string()
    };
    assert!(fault(|record| record.put("perceptra.version", 2)).contains("version 2"));
    assert!(fault(|record| record.put("perceptra.kind", "bush")).contains("`bush`, not `tree`"));
    assert!(fault(|record| record.put("child.extra", 1)).contains("in `child`: `extra`"));
    assert!(fault(|record| record.put("nested", "maybe")).contains("maybe"));
    assert!(fault(|record| record.put_vector("children", &[1.0_f32])).contains("rank 2"));
    assert!(fault(|record| record.put_tensor("children", &[1, 1], vec![1_u64])).contains("type"));
    let huge = |record: &mut Record| record.put_tensor("children", &[usize::MAX, 2], vec![1.0_f32]);
    assert!(fault(huge).contains("holds 1 values"));
}
