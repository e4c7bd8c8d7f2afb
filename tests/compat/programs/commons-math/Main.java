import java.util.*;
import org.apache.commons.math3.analysis.integration.SimpsonIntegrator;
import org.apache.commons.math3.analysis.interpolation.SplineInterpolator;
import org.apache.commons.math3.analysis.solvers.BrentSolver;
import org.apache.commons.math3.complex.*;
import org.apache.commons.math3.distribution.*;
import org.apache.commons.math3.exception.MathIllegalArgumentException;
import org.apache.commons.math3.fitting.*;
import org.apache.commons.math3.fraction.BigFraction;
import org.apache.commons.math3.geometry.euclidean.threed.*;
import org.apache.commons.math3.linear.*;
import org.apache.commons.math3.ml.clustering.*;
import org.apache.commons.math3.ode.*;
import org.apache.commons.math3.ode.nonstiff.DormandPrince853Integrator;
import org.apache.commons.math3.optim.linear.*;
import org.apache.commons.math3.optim.nonlinear.scalar.GoalType;
import org.apache.commons.math3.random.*;
import org.apache.commons.math3.stat.descriptive.DescriptiveStatistics;
import org.apache.commons.math3.stat.inference.TTest;
import org.apache.commons.math3.transform.*;
import org.apache.commons.math3.util.FastMath;

/** Simulates a vibrating beam, and finds its parameters again in the noisy signal. */
public class Main {
    public static void main(String[] args) {
        FirstOrderDifferentialEquations beam = new FirstOrderDifferentialEquations() {
            @Override public int getDimension() { return 2; }
            @Override public void computeDerivatives(double t, double[] y, double[] slope) {
                slope[0] = y[1];
                slope[1] = -40 * y[0] - 0.05 * y[1];
            }
        };
        RandomGenerator random = new Well19937c(7);
        NormalDistribution noise = new NormalDistribution(random, 0, 0.02);
        double[] state = {1, 0}, times = new double[128], signal = new double[128];
        WeightedObservedPoints points = new WeightedObservedPoints();
        for (int i = 0; i < signal.length; i++) {
            times[i] = new DormandPrince853Integrator(1e-8, 1, 1e-10, 1e-10).integrate(beam, i / 32.0, state, (i + 1) / 32.0, state);
            signal[i] = state[0] + noise.sample();
            points.add(times[i], signal[i]);
        }
        System.out.println(new DescriptiveStatistics(signal));
        Complex[] spectrum = new FastFourierTransformer(DftNormalization.STANDARD).transform(signal, TransformType.FORWARD);
        System.out.println(new ComplexFormat().format(Collections.max(Arrays.asList(spectrum), Comparator.comparingDouble(Complex::abs))));
        System.out.println(Arrays.toString(HarmonicCurveFitter.create().fit(points.toList())));
        var spline = new SplineInterpolator().interpolate(times, signal);
        System.out.println(new BrentSolver().solve(100, spline, 0.1, 0.4) + " " + new SimpsonIntegrator().integrate(100_000, spline, 0.1, 1));
        System.out.println(new TTest().tTest(0, signal) + " " + new GammaDistribution(random, 2, 3).inverseCumulativeProbability(0.9));

        RealMatrix stiffness = MatrixUtils.createRealMatrix(new double[][] {{2, -1, 0}, {-1, 2, -1}, {0, -1, 1}});
        System.out.println(Arrays.toString(new EigenDecomposition(stiffness).getRealEigenvalues()));
        System.out.println(new LUDecomposition(stiffness).getSolver().solve(new ArrayRealVector(3, 1)) + " " + new SingularValueDecomposition(stiffness).getU());
        FieldMatrix<BigFraction> hilbert = new Array2DRowFieldMatrix<>(BigFraction.ONE.getField(), 5, 5);
        for (int i = 0; i < 25; i++) hilbert.setEntry(i / 5, i % 5, new BigFraction(1, i / 5 + i % 5 + 1));
        System.out.println(new FieldLUDecomposition<>(hilbert).getDeterminant());
        System.out.println(new Rotation(Vector3D.PLUS_K, FastMath.PI / 3, RotationConvention.VECTOR_OPERATOR).applyTo(new Vector3D(1, 2, 3)));
        System.out.println(new SimplexSolver().optimize(new LinearObjectiveFunction(new double[] {3, 5}, 0), GoalType.MAXIMIZE, new NonNegativeConstraint(true),
            new LinearConstraintSet(new LinearConstraint(new double[] {1, 2}, Relationship.LEQ, 14), new LinearConstraint(new double[] {3, -1}, Relationship.GEQ, 0))).getValue());
        List<DoublePoint> levels = Arrays.stream(signal).mapToObj(it -> new DoublePoint(new double[] {it})).toList();
        new KMeansPlusPlusClusterer<DoublePoint>(3, 50, new org.apache.commons.math3.ml.distance.EuclideanDistance(), random)
            .cluster(levels).forEach(it -> System.out.println(it.getCenter() + " " + it.getPoints().size()));
        // These read a table from the jar, and a message from a bundle.
        System.out.println(Arrays.toString(new SobolSequenceGenerator(3).skipTo(5)));
        try {
            stiffness.multiply(MatrixUtils.createRealIdentityMatrix(1200).getSubMatrix(0, 1199, 0, 0));
        } catch (MathIllegalArgumentException e) {
            System.out.println(e + " / " + e.getLocalizedMessage());
        }
    }
}
