// Writes the cases that ReliefF and CFS are tested on, and Weka's answers. Run in this folder:
//     java -cp /usr/share/java/weka.jar Make.java        (made with Weka 3.6.14)

import java.io.*;
import java.util.*;
import weka.attributeSelection.*;
import weka.core.*;
import weka.core.converters.CSVLoader;

public class Make {
  public static void main(String[] arguments) throws Exception {
    make("numeric", 90, 24, 0, 2, 1);
    make("nominal", 90, 0, 18, 2, 1);
    make("mixed", 110, 12, 12, 2, 1);
    make("rare", 40, 6, 6, 7, 1);
    make("repeated", 50, 8, 8, 2, 3);
  }

  // One row in `rarity` is a case. Each row is written 1 to `copies` times.
  static void make(String name, int rows, int numeric, int nominal, int rarity, int copies)
      throws Exception {
    Random random = new Random(rows + numeric);
    File file = new File(name + "_data.csv");
    try (PrintWriter out = new PrintWriter(file)) {
      for (int column = 0; column < numeric + nominal; column++) out.print("x" + column + ",");
      out.println("y");
      for (int row = 0; row < rows; row++) {
        int y = row % rarity == 0 ? 1 : 0;
        double common = random.nextGaussian();
        String line = "";
        for (int column = 0; column < numeric + nominal; column++) {
          double value = random.nextGaussian() + (column % 2) * common + 0.45 * (column % 5) * y;
          if (column % 7 == 6) value *= 1 + 4 * y;
          if (column < numeric) line += Math.round(100 * value) / 100.0 + ",";
          else line += (char) ('a' + Math.max(0, Math.min(1 + column % 3, (int) (value + 0.7)))) + ",";
        }
        for (int copy = random.nextInt(copies); copy >= 0; copy--)
          out.println(line + (y == 1 ? "yes" : "no"));
      }
    }
    CSVLoader loader = new CSVLoader();
    loader.setSource(file);
    Instances data = loader.getDataSet();
    data.setClassIndex(numeric + nominal);
    ReliefFAttributeEval relief = new ReliefFAttributeEval();
    relief.buildEvaluator(data);
    BitSet subset = subset(data, true), searched = subset(data, false);
    try (PrintWriter out = new PrintWriter(name + "_weka.csv")) {
      out.println("relieff,cfs,cfs_search_only");
      for (int column = 0; column < numeric + nominal; column++)
        out.println(
            relief.evaluateAttribute(column) + "," + subset.get(column) + "," + searched.get(column));
    }
  }

  static BitSet subset(Instances data, boolean locallyPredictive) throws Exception {
    CfsSubsetEval evaluator = new CfsSubsetEval();
    evaluator.setLocallyPredictive(locallyPredictive);
    AttributeSelection selection = new AttributeSelection();
    selection.setEvaluator(evaluator);
    selection.setSearch(new GreedyStepwise());
    selection.SelectAttributes(data);
    BitSet chosen = new BitSet();
    for (int column : selection.selectedAttributes()) chosen.set(column);
    return chosen;
  }
}
